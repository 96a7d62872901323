package io.tallystick.owner.attest;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Intel's verdict on a platform's microcode and quoting enclave, and the advisories behind it. */
public record Tcb(String status, List<String> advisories) {
    public static final String REVOKED = "Revoked";

    private static final String OUT_OF_DATE = "OutOfDate";

    static Tcb of(Platform platform, SignedJson.Value tcbInfo, ReportBody quoting, SignedJson.Value qeIdentity) {
        // Intel lists them from the highest down, but nothing promises that.
        Tcb own = highest(
                tcbInfo,
                "platform",
                level -> svns(level.get("tcb")),
                Stream.concat(platform.components().stream(), Stream.of(platform.pceSvn()))
                        .mapToInt(Integer::intValue)
                        .toArray());
        Tcb quoter = highest(
                qeIdentity,
                "quoting enclave",
                level -> new int[] {level.get("tcb").get("isvsvn").number()},
                new int[] {quoting.svn()});
        return new Tcb(
                combine(own.status, quoter.status),
                Stream.concat(own.advisories.stream(), quoter.advisories.stream())
                        .distinct()
                        .toList());
    }

    private static int[] svns(SignedJson.Value tcb) {
        return Stream.concat(
                        tcb.get("sgxtcbcomponents").items().stream().map(component -> component.get("svn")),
                        Stream.of(tcb.get("pcesvn")))
                .mapToInt(SignedJson.Value::number)
                .toArray();
    }

    private static Tcb highest(
            SignedJson.Value document, String subject, Function<SignedJson.Value, int[]> needs, int[] has) {
        SignedJson.Value level = document.get("tcbLevels").items().stream()
                .filter(listed -> isMet(needs.apply(listed), has))
                .max(Comparator.comparing(needs, Arrays::compare))
                .orElseThrow(() -> Refusal.UNKNOWN_TCB.because(
                        "the " + subject + " is older than any level that Intel lists; update it"));
        return new Tcb(
                word(level.get("tcbStatus")),
                level.get("advisoryIDs").items().stream().map(Tcb::word).toList());
    }

    /** They are printed even if their signature is bad. */
    private static String word(SignedJson.Value value) {
        return value.text().replaceAll("[^!-~]", "?");
    }

    private static boolean isMet(int[] needs, int[] has) {
        return needs.length == has.length && IntStream.range(0, has.length).allMatch(i -> needs[i] <= has[i]);
    }

    private static String combine(String platform, String quoter) {
        if (quoter.equals("UpToDate")) {
            return platform;
        }
        if (!quoter.equals(OUT_OF_DATE)) {
            return REVOKED;
        }
        return switch (platform) {
            case "UpToDate", "SWHardeningNeeded" -> OUT_OF_DATE;
            case "ConfigurationNeeded", "ConfigurationAndSWHardeningNeeded" -> "OutOfDateConfigurationNeeded";
            default -> platform;
        };
    }
}
