package io.tallystick.owner.attest;

import io.tallystick.owner.attest.SignedJson.Value;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Intel's verdict on a platform's microcode and quoting enclave, and the advisories behind it. */
public record Tcb(String status, List<String> advisories) {
    static final String REVOKED = "Revoked";

    private static final String OUT_OF_DATE = "OutOfDate";

    static Tcb of(Platform platform, Value tcbInfo, ReportBody quoting, Value qeIdentity) {
        // Intel lists the TCB levels from the highest down, but nothing promises that.
        int[] has = Stream.concat(platform.components().stream(), Stream.of(platform.pceSvn()))
                .mapToInt(Integer::intValue)
                .toArray();
        Tcb platformTcb = highest(tcbInfo, "platform", level -> svns(level.get("tcb")), has);
        Function<Value, int[]> needs =
                level -> new int[] {level.get("tcb").get("isvsvn").number()};
        Tcb quotingTcb = highest(qeIdentity, "quoting enclave", needs, new int[] {quoting.svn()});
        String status = combine(platformTcb.status, quotingTcb.status);
        Stream<String> advisories = Stream.concat(platformTcb.advisories.stream(), quotingTcb.advisories.stream());
        return new Tcb(status, advisories.distinct().toList());
    }

    private static int[] svns(Value tcb) {
        return Stream.concat(
                        tcb.get("sgxtcbcomponents").items().stream().map(component -> component.get("svn")),
                        Stream.of(tcb.get("pcesvn")))
                .mapToInt(Value::number)
                .toArray();
    }

    private static Tcb highest(Value document, String subject, Function<Value, int[]> needs, int[] has) {
        Value level = document.get("tcbLevels").items().stream()
                .filter(listed -> isMet(needs.apply(listed), has))
                .max(Comparator.comparing(needs, Arrays::compare))
                .orElseThrow(() -> Refusal.UNKNOWN_TCB.because(
                        "the " + subject + " is older than any level that Intel lists; update it"));
        return new Tcb(
                printable(level.get("tcbStatus")),
                level.get("advisoryIDs").items().stream().map(Tcb::printable).toList());
    }

    /** Replaces unprintable characters, since these values are printed even if the document's signature is bad. */
    private static String printable(Value value) {
        return value.text().replaceAll("[^!-~]", "?");
    }

    private static boolean isMet(int[] needs, int[] has) {
        return needs.length == has.length && IntStream.range(0, has.length).allMatch(i -> needs[i] <= has[i]);
    }

    private static String combine(String platform, String quotingTcb) {
        if (quotingTcb.equals("UpToDate")) {
            return platform;
        }
        if (!quotingTcb.equals(OUT_OF_DATE)) {
            return REVOKED;
        }
        return switch (platform) {
            case "UpToDate", "SWHardeningNeeded" -> OUT_OF_DATE;
            case "ConfigurationNeeded", "ConfigurationAndSWHardeningNeeded" -> "OutOfDateConfigurationNeeded";
            default -> platform;
        };
    }
}
