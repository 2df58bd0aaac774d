package dev.ringway.internal.group;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.Group;
import dev.ringway.spi.DeviceStream;
import java.lang.reflect.Proxy;
import java.util.List;
import org.junit.jupiter.api.Test;

class LiveGroupTest {
    private static DeviceStream stream() {
        return (DeviceStream) Proxy.newProxyInstance(
                LiveGroupTest.class.getClassLoader(),
                new Class<?>[] {DeviceStream.class},
                (self, method, arguments) -> method.getName().equals("equals") ? self == arguments[0] : null);
    }

    @Test
    void theStreamOrderedViewFollowsItsStream() {
        DeviceStream first = stream();
        DeviceStream second = stream();
        Group.runLocal(1, group -> {
            for (DeviceStream stream : List.of(first, first, second, first)) {
                assertThat(((StreamView) group.on(stream)).stream()).isSameAs(stream);
            }
        });
    }
}
