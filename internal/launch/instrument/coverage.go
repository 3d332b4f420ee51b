package instrument

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The recorder must have no counters. They would be taken for the program's, and under -race
// they call the race detector, which crashes on the scheduler's stack.

// fuzzFlag has the compiler add the counters that guide a fuzzer.
const fuzzFlag = "-d=libfuzzer"

// isRecorder reports whether the whole of a package is lcttrace's.
func isRecorder(pkg string) bool { return strings.HasPrefix(pkg, home) || pkg == sampleHome }

// isOurs reports whether lcttrace has added the file to the shadow's package pkg.
func isOurs(pkg, file string) bool {
	_, err := fs.Stat(goroot, path.Join("_goroot", pkg, filepath.Base(file)))
	return err == nil || isRecorder(pkg)
}

// cover has the cover tool leave out lcttrace's files. It must write an output for each input,
// so it is given a blank in place of each of ours, and the output of that is then replaced.
func (c toolCall) cover() ([]string, error) {
	inputs := slices.Clone(c.files())
	if !slices.ContainsFunc(inputs, func(file string) bool { return isOurs(c.pkg, file) }) {
		return c.argv(), nil
	}
	list, err := os.ReadFile(*c.value("-outfilelist"))
	if err != nil {
		return nil, err
	}
	outputs := strings.Split(string(list), "\n")[1:] // the first has the counters
	texts := map[int][]byte{}
	for i, input := range inputs {
		if !isOurs(c.pkg, input) {
			continue
		}
		if texts[i], err = os.ReadFile(input); err != nil {
			return nil, err
		}
		c.files()[i] = outputs[i] + ".blank.go"
		if err := writeBlank(c.files()[i], texts[i]); err != nil {
			return nil, err
		}
	}
	if isRecorder(c.pkg) {
		*c.value("-mode") = "testmain" // the one mode in which a package does not register itself
	}
	if err := c.command().Run(); err != nil {
		return nil, err
	}
	for i, text := range texts {
		if err := writeCopy(outputs[i], inputs[i], string(text)); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// writeBlank writes a file that has only the package clause of source.
func writeBlank(name string, source []byte) error {
	clause, err := packageClause(source)
	if err != nil {
		return err
	}
	return os.WriteFile(name, []byte(clause), 0o666)
}

func packageClause(source []byte) (string, error) {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.PackageClauseOnly)
	if err != nil {
		return "", err
	}
	return "package " + file.Name.Name + "\n", nil
}
