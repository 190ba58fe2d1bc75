#include "textflag.h"

// X0 to X3 hold the state words a to d, with one stream in each 32-bit lane.

// The functions of RFC 1321, as truth tables over (d, c, b).
#define F 0xd8
#define G 0xac
#define H 0x96
#define I 0x63

// STEP mixes in word k of each lane's block, and sine i of those that AX points at.
#define STEP(fn, a, b, c, d, k, shift, i) \
	VPADDD      ((k)%4*64+(k)/4*16)(SP), a, a; \
	VPADDD.BCST (4*i)(AX), a, a;               \
	VMOVDQA     d, X4;                         \
	VPTERNLOGD  $fn, b, c, X4;                 \
	VPADDD      X4, a, a;                      \
	VPROLD      $shift, a, a;                  \
	VPADDD      b, a, a

#define FOUR(fn, k0, k1, k2, k3, s0, s1, s2, s3) \
	STEP(fn, X0, X1, X2, X3, k0, s0, 0); \
	STEP(fn, X3, X0, X1, X2, k1, s1, 1); \
	STEP(fn, X2, X3, X0, X1, k2, s2, 2); \
	STEP(fn, X1, X2, X3, X0, k3, s3, 3); \
	ADDQ $16, AX

// func blocks(state *[4][width]uint32, data *[width]*byte, size int, sines *[64]uint32)
TEXT ·blocks(SB), NOSPLIT, $256-32
	MOVQ    state+0(FP), DI
	MOVQ    data+8(FP), SI
	MOVQ    0(SI), R8
	MOVQ    8(SI), R9
	MOVQ    16(SI), R10
	MOVQ    24(SI), R11
	XORQ    CX, CX
	VMOVDQU 0(DI), X0
	VMOVDQU 16(DI), X1
	VMOVDQU 32(DI), X2
	VMOVDQU 48(DI), X3

block:
	// Transpose the four blocks onto the stack, so that the same word of each is one vector.
	VMOVDQU32   (R8)(CX*1), Z16
	VMOVDQU32   (R10)(CX*1), Z17
	VPUNPCKLDQ  (R9)(CX*1), Z16, Z18
	VPUNPCKHDQ  (R9)(CX*1), Z16, Z19
	VPUNPCKLDQ  (R11)(CX*1), Z17, Z20
	VPUNPCKHDQ  (R11)(CX*1), Z17, Z21
	VPUNPCKLQDQ Z20, Z18, Z22
	VPUNPCKHQDQ Z20, Z18, Z23
	VPUNPCKLQDQ Z21, Z19, Z24
	VPUNPCKHQDQ Z21, Z19, Z25
	VMOVDQU32   Z22, 0(SP)
	VMOVDQU32   Z23, 64(SP)
	VMOVDQU32   Z24, 128(SP)
	VMOVDQU32   Z25, 192(SP)

	VMOVDQA X0, X8
	VMOVDQA X1, X9
	VMOVDQA X2, X10
	VMOVDQA X3, X11
	MOVQ    sines+24(FP), AX

	FOUR(F, 0, 1, 2, 3, 7, 12, 17, 22)
	FOUR(F, 4, 5, 6, 7, 7, 12, 17, 22)
	FOUR(F, 8, 9, 10, 11, 7, 12, 17, 22)
	FOUR(F, 12, 13, 14, 15, 7, 12, 17, 22)

	FOUR(G, 1, 6, 11, 0, 5, 9, 14, 20)
	FOUR(G, 5, 10, 15, 4, 5, 9, 14, 20)
	FOUR(G, 9, 14, 3, 8, 5, 9, 14, 20)
	FOUR(G, 13, 2, 7, 12, 5, 9, 14, 20)

	FOUR(H, 5, 8, 11, 14, 4, 11, 16, 23)
	FOUR(H, 1, 4, 7, 10, 4, 11, 16, 23)
	FOUR(H, 13, 0, 3, 6, 4, 11, 16, 23)
	FOUR(H, 9, 12, 15, 2, 4, 11, 16, 23)

	FOUR(I, 0, 7, 14, 5, 6, 10, 15, 21)
	FOUR(I, 12, 3, 10, 1, 6, 10, 15, 21)
	FOUR(I, 8, 15, 6, 13, 6, 10, 15, 21)
	FOUR(I, 4, 11, 2, 9, 6, 10, 15, 21)

	VPADDD X8, X0, X0
	VPADDD X9, X1, X1
	VPADDD X10, X2, X2
	VPADDD X11, X3, X3
	ADDQ   $64, CX
	CMPQ   CX, size+16(FP)
	JB     block

	VMOVDQU X0, 0(DI)
	VMOVDQU X1, 16(DI)
	VMOVDQU X2, 32(DI)
	VMOVDQU X3, 48(DI)
	VZEROUPPER
	RET
