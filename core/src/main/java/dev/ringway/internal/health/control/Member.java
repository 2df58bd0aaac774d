package dev.ringway.internal.health.control;

import dev.ringway.internal.support.Host;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.SecureRandom;

/**
 * One process of a job, as the others know it.
 *
 * @param address where it listens
 * @param incarnation a random number that tells it from any earlier or later process with the same address or rank
 * @param cpus the CPUs that it may run on
 * @param processors how many of them it may keep busy
 */
public record Member(InetSocketAddress address, long incarnation, Host host, long pid, String cpus, int processors) {
    /** Describes this process as a new incarnation. */
    public static Member of(InetSocketAddress address, Host host) {
        String cpus = Host.cpus();
        return new Member(
                address,
                new SecureRandom().nextLong(),
                host,
                ProcessHandle.current().pid(),
                cpus,
                Host.countCpus(cpus));
    }

    public Member at(InetAddress other) {
        return new Member(new InetSocketAddress(other, address.getPort()), incarnation, host, pid, cpus, processors);
    }

    public boolean sharesHostWith(Member other) {
        return host.id().equals(other.host.id());
    }

    @Override
    public String toString() {
        return "pid " + pid + " on " + host.name();
    }
}
