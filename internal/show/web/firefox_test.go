package web_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// firefox is a tab of that, headless. It is driven by its own protocol, Marionette, whose commands are WebDriver's.
type firefox struct {
	conn    net.Conn
	answers *bufio.Reader
}

type object = map[string]any

// Firefox chooses a free port, and looks up no host.
const preferences = `user_pref("marionette.port", 0);
	user_pref("network.dns.disabled", true);
	user_pref("focusmanager.testmode", true);`

func openFirefox(t *testing.T) browser {
	program := Needs(t, "firefox-esr")
	profile, err := os.MkdirTemp("", "firefox")
	Check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(profile) }) // one of its processes may still be writing
	Write(t, profile, "user.js", preferences)
	cmd := exec.Command(program, "--headless", "--marionette", "--no-remote", "--profile", profile)
	cmd.Env = append(os.Environ(), "HOME="+profile)
	Check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	var f firefox
	Eventually(t, "Firefox to listen", func() bool {
		port, _ := os.ReadFile(filepath.Join(profile, "MarionetteActivePort"))
		f.conn, err = net.Dial("tcp", "127.0.0.1:"+string(port))
		return err == nil
	})
	t.Cleanup(func() { _ = f.conn.Close() })
	Check(t, f.conn.SetDeadline(time.Now().Add(10*time.Minute)))
	f.answers = bufio.NewReader(f.conn)
	Check(t, f.receive(new(object))) // its greeting
	Check(t, f.do("NewSession", object{}))
	return f
}

// receive reads a message: its length, a colon, and JSON.
func (f firefox) receive(message any) error {
	var length int
	if _, err := fmt.Fscanf(f.answers, "%d:", &length); err != nil {
		return err
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(f.answers, text); err != nil {
		return err
	}
	return json.Unmarshal(text, message)
}

func (f firefox) call(command string, parameters object) (value any, err error) {
	text, err := json.Marshal([]any{0, 0, "WebDriver:" + command, parameters})
	if err != nil {
		return nil, err
	}
	if _, err := fmt.Fprintf(f.conn, "%d:%s", len(text), text); err != nil {
		return nil, err
	}
	var answer [4]any // its type, the command's number, an error and a result
	if err := f.receive(&answer); err != nil {
		return nil, err
	}
	if failure, failed := answer[2].(object); failed {
		return nil, fmt.Errorf("%s: %v: %v", text, failure["error"], failure["message"])
	}
	result, _ := answer[3].(object)
	return result["value"], nil
}

func (f firefox) do(command string, parameters object) error {
	_, err := f.call(command, parameters)
	return err
}

func (f firefox) navigate(address string) error { return f.do("Navigate", object{"url": address}) }
func (f firefox) reload() error                 { return f.do("Refresh", object{}) }

func (f firefox) evaluate(script string) (string, error) {
	value, err := f.call("ExecuteScript", object{"script": "return (" + script + ")", "args": []string{}})
	return fmt.Sprint(value), err
}

func (f firefox) act(device string, actions ...object) error {
	return f.do("PerformActions", object{"actions": []object{{"type": device, "id": device, "actions": actions}}})
}

func moveTo(p point) object { return object{"type": "pointerMove", "x": int(p.x), "y": int(p.y)} }

func (f firefox) move(to point) error { return f.act("pointer", moveTo(to)) }

func (f firefox) drag(from, to point) error {
	down, up := object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0}
	return f.act("pointer", moveTo(from), down, moveTo(to), up)
}

func (f firefox) press(keys string) error {
	var actions []object
	for _, key := range keys {
		actions = append(actions, object{"type": "keyDown", "value": string(key)})
		actions = append(actions, object{"type": "keyUp", "value": string(key)})
	}
	return f.act("key", actions...)
}

func (f firefox) resize(width, height int64) error {
	return f.do("SetWindowRect", object{"width": width, "height": height})
}
