package dev.ringway.mpi;

import org.junit.jupiter.api.Tag;

@Tag("long")
class StandardAbiTest extends MpiContract {
    StandardAbiTest() {
        super(Abi.STANDARD);
    }
}
