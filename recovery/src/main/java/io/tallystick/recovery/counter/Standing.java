package io.tallystick.recovery.counter;

import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Reader;
import java.util.List;

/**
 * What endorsers say of one shard when the host asks. Nothing authenticates it, and no verifier relies on it.
 *
 * @param setNumber which set of endorsers says so
 */
public record Standing(int setNumber, long promisedEra, Position certified) {
    public static final Standing NONE = new Standing(0, 0, Position.NONE);

    /** Reads an endorser's answer to a survey. */
    public static Standing read(Reader in) {
        return new Standing(in.i32(), in.i64(), Position.read(in));
    }

    /**
     * The highest promise among {@code answers}, and the highest position that {@code majority} of them hold in one era.
     * One that only a minority holds may yet be voided.
     */
    static Standing agreed(List<Standing> answers, int majority) {
        Position certified = Position.NONE;
        for (Standing answer : answers) {
            Position position = answer.certified;
            long holders = answers.stream()
                    .filter(other -> other.certified.era() == position.era() && other.certified.lsn() >= position.lsn())
                    .count();
            certified = holders >= majority ? certified.max(position) : certified;
        }
        return new Standing(
                answers.get(0).setNumber,
                answers.stream().mapToLong(Standing::promisedEra).max().orElseThrow(),
                certified);
    }
}
