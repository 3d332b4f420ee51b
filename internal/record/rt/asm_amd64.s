//go:build gc && !lcttrace_portable

#include "textflag.h"

TEXT ·getg(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ (TLS), AX
	MOVQ AX, ret+0(FP)
	RET

TEXT ·rdtsc(SB), NOSPLIT|NOFRAME, $0-8
	RDTSC
	SHLQ $32, DX
	ORQ  DX, AX
	MOVQ AX, ret+0(FP)
	RET

TEXT ·walk(SB), NOSPLIT|NOFRAME, $0-24
	MOVQ (TLS), AX
	MOVQ 8(AX), R8       // top of the stack: g's second word, fixed by cgo
	SUBQ $16, R8         // the highest place for a frame record
	MOVQ pcs+0(FP), DI
	MOVQ limit+8(FP), CX
	MOVQ SP, SI          // each record must lie above the one before
	MOVQ BP, DX
	XORL AX, AX

next:
	CMPQ AX, CX
	JGE  done
	CMPQ DX, SI
	JLS  end
	CMPQ DX, R8
	JHI  astray
	MOVQ 8(DX), BX
	MOVQ BX, (DI)(AX*8)
	INCQ AX
	MOVQ DX, SI
	MOVQ (DX), DX
	JMP  next

end:
	TESTQ DX, DX
	JZ    done

astray:
	MOVQ $-1, AX

done:
	MOVQ AX, ret+16(FP)
	RET
