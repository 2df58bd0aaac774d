package dev.ringway.internal.control;

import dev.ringway.internal.launch.Host;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/**
 * One rank of a job, as the others know it.
 *
 * @param address where it listens
 * @param cpus the CPUs that it may run on
 * @param processors how many of them it may keep busy
 */
public record Member(InetSocketAddress address, Host host, long pid, String cpus, int processors) {
    /** Describes this process. */
    public static Member of(InetSocketAddress address, Host host) {
        return new Member(
                address,
                host,
                ProcessHandle.current().pid(),
                Host.cpus(),
                Runtime.getRuntime().availableProcessors());
    }

    public Member at(InetAddress other) {
        return new Member(new InetSocketAddress(other, address.getPort()), host, pid, cpus, processors);
    }

    public boolean sharesHostWith(Member other) {
        return host.id().equals(other.host.id());
    }

    @Override
    public String toString() {
        return "pid " + pid + " on " + host.name();
    }
}
