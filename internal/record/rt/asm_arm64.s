//go:build gc && !lcttrace_portable

#include "textflag.h"

TEXT ·getg(SB), NOSPLIT|NOFRAME, $0-8
	MOVD g, R0
	MOVD R0, ret+0(FP)
	RET

TEXT ·walk(SB), NOSPLIT|NOFRAME, $0-24
	MOVD 8(g), R5        // top of the stack: g's second word, fixed by cgo
	SUB  $16, R5         // the highest place for a frame record
	MOVD pcs+0(FP), R1
	MOVD limit+8(FP), R2
	MOVD RSP, R3         // each record must lie above the one before,
	SUB  $16, R3         // and the first lies one word below the stack pointer
	MOVD R29, R4
	MOVD ZR, R0

next:
	CMP  R2, R0
	BGE  done
	CMP  R3, R4
	BLS  end
	CMP  R5, R4
	BHI  astray
	MOVD 8(R4), R6
	MOVD R6, (R1)(R0<<3)
	ADD  $1, R0
	MOVD R4, R3
	MOVD (R4), R4
	B    next

end:
	CBZ R4, done

astray:
	MOVD $-1, R0

done:
	MOVD R0, ret+16(FP)
	RET
