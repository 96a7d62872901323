package io.tallystick.tests.sql;

import io.tallystick.tests.support.Front;
import org.junit.jupiter.api.Tag;

/** Runs every test of {@link JdbcTest} with a data key. */
@Tag("long")
@Tag("parallel")
class EncryptedJdbcTest extends JdbcTest {
    @Override
    Front.Secrecy secrecy() {
        return Front.Secrecy.ENCRYPTED;
    }
}
