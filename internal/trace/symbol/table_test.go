package symbol

import (
	"testing"

	"github.com/lcttrace/lcttrace/internal/trace/format"
)

func TestCodeThatNobodyWroteInGoIsNotALibrarys(t *testing.T) {
	for f, want := range map[Function]Origin{
		{Name: "cmpbody", File: "internal/bytealg/compare_amd64.s"}:               Standard,
		{Name: "type:.eq.example.com/db.Key", Package: "type:.eq.example.com/db"}: Standard,
		{Name: "example.com/db.sum", File: "sum.s", Package: "example.com/db"}:    Library,
	} {
		if got := originOf(&f, new(format.Process)); got != want {
			t.Errorf("the origin of %s is %d, want %d", f.Name, got, want)
		}
	}
}
