"""The native tier: the kernel's source, and the methods that it calls, through LLVM to machine code."""
