package dev.ringway.mpi;

class StandardAbiTest extends MpiContract {
    StandardAbiTest() {
        super(Abi.STANDARD);
    }
}
