package io.tallystick.recovery.counter;

import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Reader;
import java.util.List;

/**
 * What endorsers say of one shard when the host asks. Nothing authenticates it, and no verifier relies on it.
 *
 * @param setNumber which set of endorsers says so
 */
public record CounterStatus(int setNumber, long promisedEra, Position certified) {
    public static final CounterStatus NONE = new CounterStatus(0, 0, Position.NONE);

    /** Reads an endorser's answer to a survey. */
    public static CounterStatus read(Reader in) {
        return new CounterStatus(in.i32(), in.i64(), Position.read(in));
    }

    /**
     * The highest promise among {@code answers}, and the highest position that {@code majority} of them hold in one era.
     * One that only a minority holds may yet be voided.
     */
    static CounterStatus agreed(List<CounterStatus> answers, int majority) {
        Position certified = Position.NONE;
        for (CounterStatus answer : answers) {
            Position position = answer.certified;
            long holders = answers.stream()
                    .filter(other -> other.certified.era() == position.era() && other.certified.lsn() >= position.lsn())
                    .count();
            certified = holders >= majority ? certified.max(position) : certified;
        }
        return new CounterStatus(
                answers.get(0).setNumber,
                answers.stream().mapToLong(CounterStatus::promisedEra).max().orElseThrow(),
                certified);
    }
}
