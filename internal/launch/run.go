package launch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lcttrace/lcttrace/internal/launch/instrument"
)

// Run is go run, but for ending with the program's own exit status.
func Run(args []string, o Options) (Result, error) {
	a := instrument.ParseArgs(args)
	if len(a.Operands) == 0 {
		return Result{}, errors.New(`no package to run: try "lcttrace run ."`)
	}
	return start(a, o, (*job).run)
}

func (j *job) run() (Result, error) {
	runner, err := j.tools.Runner(j.args)
	if err != nil {
		return Result{}, err
	}
	program, programArgs := cutProgram(j.args.Operands)
	bin := filepath.Join(j.scratch, "bin") + string(filepath.Separator)
	exit, err := j.build(j.buildArgs(program, bin), func(mains []string) error {
		if len(mains) != 1 {
			return fmt.Errorf("%s: want one main package, found %d", program[0], len(mains))
		}
		return nil
	})
	built, _ := os.ReadDir(bin)
	if err != nil || exit != (Exit{}) || len(built) == 0 { // as after -n
		return Result{Exit: exit}, err
	}
	argv := slices.Concat(runner, []string{bin + built[0].Name()}, programArgs)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = j.args.Dir
	cmd.Env = append(cmd.Environ(), j.tools.ProgramEnv(j.standIn)...)
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	return j.record(cmd, func(pid int) bool { return pid == cmd.Process.Pid })
}

// cutProgram separates a package, or a list of Go files, from its arguments.
func cutProgram(operands []string) (program, args []string) {
	n := 0
	for n < len(operands) && strings.HasSuffix(operands[n], ".go") {
		n++
	}
	n = max(n, 1)
	return operands[:n], operands[n:]
}

// buildArgs returns the arguments that have go build make, in bin, what go run would.
func (j *job) buildArgs(program []string, bin string) instrument.Args {
	flags := slices.DeleteFunc(slices.Clone(j.args.Flags), func(f instrument.Flag) bool { return f.Name == "exec" })
	if stamp := j.tools.Value(j.args, "buildvcs"); stamp == "" || stamp == "auto" {
		flags = append(flags, instrument.NewFlag("buildvcs", "false"))
	}
	flags = append(flags, instrument.NewFlag("o", bin))
	return instrument.Args{Dir: j.args.Dir, Flags: flags, Operands: program}
}
