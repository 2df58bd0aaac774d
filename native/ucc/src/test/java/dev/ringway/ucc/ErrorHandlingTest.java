package dev.ringway.ucc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Group;
import dev.ringway.internal.support.Variables;
import dev.ringway.spi.BackendContext;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ErrorHandlingTest {
    /** Only rank 1 has the card and the setting, and both ranks have to come to the same answer. */
    @ParameterizedTest
    @CsvSource({
        "auto, true, other, true",
        "auto, true, same, false",
        "auto, false, other, false",
        "false, true, other, false",
        "true, false, same, true"
    })
    void isWantedWhereRdmaMayConnectHosts(
            String setting, boolean hasCard, String host, boolean expected, @TempDir Path cards) throws IOException {
        if (hasCard) {
            Files.createDirectory(cards.resolve("mlx5_0"));
        }
        Group.runLocal(2, group -> {
            boolean second = group.rank() == 1;
            Variables variables = new Variables(Map.of(
                    "RINGWAY_HOST_ID", second ? host : "same", "RINGWAY_UCC_ERROR_HANDLING", second ? setting : ""));
            BackendContext context = (BackendContext) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {BackendContext.class},
                    (_, _, arguments) -> group.allGatherBytes((byte[]) arguments[0]));
            assertThat(ErrorHandling.isWanted(context, variables, second ? cards : cards.resolve("none")))
                    .isEqualTo(expected);
        });
    }
}
