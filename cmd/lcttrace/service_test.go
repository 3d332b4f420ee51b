//go:build unix

package main

import (
	"bufio"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

func freeAddress(t *testing.T) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	Check(t, l.Close())
	return l.Addr().String()
}

// background starts cmd, and returns its first line. It is killed when the test ends.
func background(t *testing.T, cmd *exec.Cmd) string {
	stdout, err := cmd.StdoutPipe()
	Check(t, err)
	Check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	return line
}

func TestBuildWithEndpoints(t *testing.T) {
	exe := filepath.Join(t.TempDir(), "server")
	Run(t, plain(t), tool, "build", "--http", "-o", exe)
	address := freeAddress(t)
	background(t, Command("", "LCTTRACE_HTTP="+address, exe, "linger"))
	url := "http://" + address
	Contains(t, call(nil, "deadlocks", url).Out, "main.mu#", "main.visit")
	Contains(t, call(nil, "top", "--count", "1", url).Out, "1  main.mu")

	t.Run("a foreign host is refused", func(t *testing.T) {
		request, err := http.NewRequest(http.MethodPost, url+"/debug/lcttrace/stop", nil)
		Check(t, err)
		request.Host = "other.example"
		response, err := http.DefaultClient.Do(request)
		Check(t, err)
		defer response.Body.Close()
		Equal(t, "status", response.StatusCode, http.StatusForbidden)
	})
	t.Run("only a child is silent about a port in use", func(t *testing.T) {
		r := Run(t, "", "LCTTRACE_HTTP="+address, exe, "child")
		Equal(t, "what the child printed", r.Out, `""`+"\n")
		Equal(t, "the parent's complaints", strings.Count(r.Err, "address already in use"), 1)
	})
}

func TestAProgramSaysThatItCannotServeOnlyIfSo(t *testing.T) {
	dir := Module(t)
	build := func(imports string) string {
		Write(t, dir, "main.go", "package main\n"+imports+"\nfunc main() {}\n")
		Run(t, dir, tool, "build")
		return Run(t, dir, "LCTTRACE_HTTP="+freeAddress(t), "./user").Err
	}
	Contains(t, build(""), "needs a program from")
	Equal(t, "with lcthttp", build(`import _ "`+module+`/contention/lcthttp"`), "")
}

func TestABuildScriptInGoIsInstrumented(t *testing.T) {
	dir := project(t)
	Write(t, dir, "script/main.go", `package main
		import "os/exec"
		func main() { exec.Command("go", "build", "-o", "app", ".").Run() }`)
	Run(t, dir, tool, "exec", "--", "go", "run", "./script")
	Run(t, dir, "LCTTRACE_OUT=out.lct", "./app")
	Equal(t, "locks", Trace(Read(t, filepath.Join(dir, "out.lct"))).Rows(t, "lock").Code(), []string{"lib.Mu"})
}
