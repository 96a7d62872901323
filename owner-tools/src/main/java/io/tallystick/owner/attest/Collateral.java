package io.tallystick.owner.attest;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** What Intel publishes for judging a platform's quotes. All of it is signed, so where it comes from need not be trusted. */
public interface Collateral {
    int MAX_BYTES = 4 << 20;

    enum Part {
        TCB_INFO("tcb-info.json"),
        QE_IDENTITY("qe-identity.json"),
        TCB_SIGNING("tcb-signing.pem"),
        PCK_CRL("pck-crl.der"),
        ROOT_CRL("root-ca-crl.der");

        private final String file;

        Part(String file) {
            this.file = file;
        }
    }

    byte[] read(Part part, Platform platform) throws IOException;

    /** Reads the files in a directory or, for a mixed fleet, in its subdirectory named for the platform's FMSPC. */
    static Collateral in(Path directory) {
        return (part, platform) -> {
            Path own = directory.resolve(platform.fmspc());
            try (InputStream in = Files.newInputStream((Files.isDirectory(own) ? own : directory).resolve(part.file))) {
                return in.readNBytes(MAX_BYTES);
            }
        };
    }
}
