package web_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/lcttrace/lcttrace/internal/show/export"
	. "github.com/lcttrace/lcttrace/internal/tracetest"
)

// speedscopePage returns the page of the npm package, whose importer runs only in a browser.
func speedscopePage(t *testing.T) string {
	dir := os.Getenv("SPEEDSCOPE")
	if dir == "" && os.Getenv("CI") == "" {
		t.Skip("SPEEDSCOPE does not name the directory of the npm package speedscope")
	}
	return "file://" + filepath.Join(dir, "dist/release/index.html")
}

// saveProfile has speedscope export what it has imported, and keeps that from the disk.
const saveProfile = `{
	URL.createObjectURL = blob => {
		blob.text().then(text => { window.saved = text; });
		return "";
	};
	HTMLAnchorElement.prototype.click = () => {};
	window.dispatchEvent(new KeyboardEvent("keydown", {key: "s", ctrlKey: true}));
	window.saved ?? "";
}`

func TestSpeedscopeNestsSlicesThatTouch(t *testing.T) {
	page := speedscopePage(t)
	trace := Parse(t, `chunk all final
		0us enter lock=a g=1 stack=f
		0us enter lock=b g=1 stack=f
		100 contend lock=a g=2 stack=w
		10300 release lock=b g=1 stack=f
		30300 release lock=a g=1 stack=f
		30300 enter lock=a g=2
		30300 contend lock=c g=2 stack=w
		40700 enter lock=c g=2
		50100 release lock=c g=2 stack=w
		50100 release lock=a g=2 stack=w
		50100 contend lock=b g=2 stack=w
		60us enter lock=b g=2
		70us release lock=b g=2 stack=w`)
	var out bytes.Buffer
	c := export.NewChrome(&out)
	trace.Totals(t, c.Observer())
	Check(t, c.Close())
	data, err := json.Marshal(out.Bytes()) // in base 64
	Check(t, err)
	script := Write(t, t.TempDir(), "trace.js", fmt.Sprintf(`speedscope.loadFileFromBase64("trace.json", %s)`, data))

	gpu := launchChromium(t, chromedp.Flag("disable-gpu", false), chromedp.Flag("enable-unsafe-swiftshader", true))
	b := tab{t, gpu}
	Check(t, b.navigate(page+"#localProfilePath="+script))
	var saved string
	Eventually(t, "speedscope to import the trace", func() bool {
		saved = b.eval(saveProfile)
		return saved != ""
	})
	Equal(t, "slices, by track", nesting(t, saved), []string{
		"(hold a (hold b))",
		"(wait a)(hold a (wait c) (hold c))(wait b)(hold b)",
	})
}

// nesting spells each profile of a speedscope file, with a slice's children inside it.
func nesting(t *testing.T, saved string) (tracks []string) {
	var file struct {
		Shared   struct{ Frames []struct{ Name string } }
		Profiles []struct {
			Events []struct {
				Type  string
				Frame int
			}
		}
	}
	Check(t, json.Unmarshal([]byte(saved), &file))
	for _, p := range file.Profiles {
		text := ""
		depth := 0
		for _, e := range p.Events {
			if e.Type == "C" {
				text += ")"
				depth--
				continue
			}
			if depth > 0 {
				text += " "
			}
			name, _, _ := strings.Cut(file.Shared.Frames[e.Frame].Name, " {")
			text += "(" + name
			depth++
		}
		tracks = append(tracks, text)
	}
	return tracks
}
