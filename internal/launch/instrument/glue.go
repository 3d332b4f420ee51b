package instrument

import (
	"bytes"
	"embed"
	"os"
	"slices"
)

// A glueFile is the name, without ".go", of a file in _glue; or "" for none.
type glueFile string

//go:embed _glue
var glueFiles embed.FS

// runtimeGlue is what every other file needs.
const runtimeGlue glueFile = "runtime"

func (g glueFile) text() []byte {
	text, _ := glueFiles.ReadFile("_glue/" + string(g) + ".go") // "" has none
	return text
}

// withGlue returns c with the file added to its package, and runtimeGlue too.
func (c toolCall) withGlue(g glueFile) (toolCall, error) {
	if g == "" {
		return c, nil
	}
	clause, err := c.packageClause()
	for _, file := range []glueFile{runtimeGlue, g} {
		name := c.besideOutput("lcttrace_glue_" + string(file) + ".go")
		if err == nil && !slices.Contains(c.args, name) {
			c.args = append(slices.Clip(c.args), name)
			err = os.WriteFile(name, bytes.Replace(file.text(), []byte("package glue\n"), []byte(clause), 1), 0o666)
		}
	}
	return c, err
}

func (c toolCall) packageClause() (string, error) {
	text, err := os.ReadFile(c.files()[0])
	if err != nil {
		return "", err
	}
	return packageClause(text)
}
