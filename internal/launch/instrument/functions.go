package instrument

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Functions are those of which each call is to be a request. Each is named as a report or a traceback
// has it, such as main.handle or example.com/app/queue.(*Consumer).handle.
type Functions []string

var withoutPointer = strings.NewReplacer("(", "", "*", "", ")", "", "[...]", "")

// in returns those of all that may be in a package, by their names within it.
func (all Functions) in(importPath, packageName string) map[string][]string {
	byLocalName := map[string][]string{}
	for _, function := range all {
		for _, qualifier := range []string{importPath, path.Base(importPath), packageName} {
			if local, ok := strings.CutPrefix(withoutPointer.Replace(function), qualifier+"."); ok {
				byLocalName[local] = append(byLocalName[local], function)
			}
		}
	}
	return byLocalName
}

// markRequests returns the text of a file in which each of the wanted functions begins a request. It also
// returns those, as the user has named them. A file that does not parse is left for the compiler to judge.
func markRequests(text []byte, wanted map[string][]string) (marked string, found Functions) {
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if err != nil {
		return "", nil
	}
	marked = string(text)
	for _, decl := range slices.Backward(file.Decls) {
		f, ok := decl.(*ast.FuncDecl)
		if !ok || f.Body == nil || wanted[withoutPointer.Replace(localName(f))] == nil {
			continue
		}
		found = append(found, wanted[withoutPointer.Replace(localName(f))]...)
		name := file.Name.Name + "." + localName(f)
		call := fmt.Sprintf(" defer lcttraceEndRequest(lcttraceBeginCall(%q, %s));", name, contextOf(f))
		start := f.Body.Lbrace - file.FileStart + 1
		marked = marked[:start] + call + marked[start:]
	}
	return marked, found
}

// localName returns a name such as handle, Consumer.handle or (*Consumer).handle.
func localName(f *ast.FuncDecl) string {
	if f.Recv.NumFields() == 0 {
		return f.Name.Name
	}
	receiver, _, _ := strings.Cut(types.ExprString(f.Recv.List[0].Type), "[")
	if strings.HasPrefix(receiver, "*") {
		receiver = "(" + receiver + ")"
	}
	return receiver + "." + f.Name.Name
}

// contextOf returns the name of f's first parameter that is a context, or "nil".
func contextOf(f *ast.FuncDecl) string {
	for _, p := range f.Type.Params.List {
		if types.ExprString(p.Type) == "context.Context" && len(p.Names) > 0 && p.Names[0].Name != "_" {
			return p.Names[0].Name
		}
	}
	return "nil"
}

// withRequests returns c with those of the functions marked that its package has.
func (c toolCall) withRequests(functions Functions) (toolCall, error) {
	if len(functions) == 0 || slices.Contains(c.args, "-std") {
		return c, nil
	}
	clause, err := c.packageClause()
	if err != nil {
		return c, err
	}
	wanted := functions.in(c.pkg, strings.Fields(clause)[1])
	if len(wanted) == 0 {
		return c, nil
	}
	for i, name := range c.files() {
		text, err := os.ReadFile(name)
		if marked, found := markRequests(text, wanted); found != nil {
			if c, err = c.withText(i, marked); err == nil {
				c, err = c.withGlue(runtimeGlue)
			}
		}
		if err != nil {
			return c, err
		}
	}
	return c, nil
}

// Missing returns those of the functions that the packages lack, and all that they import outside the standard
// library. flags are further ones for go list.
func (t *Toolchain) Missing(functions Functions, a Args, flags, patterns []string) (Functions, error) {
	if len(functions) == 0 {
		return nil, nil
	}
	type listed struct {
		ImportPath, Name, Dir string
		GoFiles, CgoFiles     []string
		Standard              bool
	}
	flags = append([]string{"-e", "-deps", "-json=ImportPath,Name,Dir,GoFiles,CgoFiles,Standard"}, flags...)
	packages, err := list[listed](t, a, flags, patterns)
	missing := slices.Clone(functions)
	for _, p := range packages {
		importPath, _, _ := strings.Cut(p.ImportPath, " ") // a test's variant of it has more
		wanted := functions.in(importPath, p.Name)
		if p.Standard || len(wanted) == 0 {
			continue
		}
		for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
			text, _ := os.ReadFile(filepath.Join(p.Dir, name)) // the build will say why not
			_, found := markRequests(text, wanted)
			missing = slices.DeleteFunc(missing, func(f string) bool { return slices.Contains(found, f) })
		}
	}
	return missing, err
}
