package dev.ringway.internal.support.net;

import static org.assertj.core.api.Assertions.assertThat;

import java.security.GeneralSecurityException;
import java.util.SplittableRandom;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HmacTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 32, 63, 64, 65, 300})
    void givesWhatTheJdkDoes(int keyBytes) throws GeneralSecurityException {
        byte[] key = new byte[keyBytes];
        byte[] message = new byte[65];
        SplittableRandom random = new SplittableRandom(keyBytes);
        random.nextBytes(key);
        random.nextBytes(message);
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(key, "HmacSHA256"));
        assertThat(Hmac.sha256(key, message)).isEqualTo(mac.doFinal(message));
    }
}
