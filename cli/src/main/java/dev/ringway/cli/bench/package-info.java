/** Times collectives by the method of nccl-tests, and of the peers that Ringway is compared with. */
@NullMarked
package dev.ringway.cli.bench;

import org.jspecify.annotations.NullMarked;
