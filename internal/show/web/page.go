package web

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"io"
	"strings"

	"github.com/lcttrace/lcttrace/internal/query"
)

//go:embed assets
var assets embed.FS

// scripts make up one module, in this order.
var scripts = strings.Fields(
	`dom.js units.js tip.js state.js data.js lengths.js axis.js chart.js verdict.js overview.js locks.js
	flow.js tree.js flames.js timeline.js spans.js moments.js chains.js source.js requests.js main.js`)

func asset(names ...string) string {
	var all []byte
	for _, name := range names {
		text, _ := assets.ReadFile("assets/" + name) // embedded
		all = append(all, text...)
	}
	return strings.ReplaceAll(string(all), "\r\n", "\n") // as a browser does before it hashes
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Write writes the page for t. Its policy lets it run only its own script, and
// fetch nothing but from its own server, if it has one.
func Write(w io.Writer, t query.Source, o Options) (*query.Totals, error) {
	data, totals, err := encode(t, o, maxModelBytes)
	if err != nil {
		return nil, err
	}
	style := asset("style.css")
	script := asset(scripts...)
	policy := fmt.Sprintf("default-src 'none'; img-src data:; style-src %s; script-src %s", hash(style), hash(script))
	if o.served {
		policy += "; connect-src 'self'"
	}
	// JSON from encoding/json has no "<", so it cannot end its element.
	fill := strings.NewReplacer("{policy}", policy, "{style}", style, "{model}", string(data), "{script}", script)
	_, err = fill.WriteString(w, asset("page.html"))
	return totals, err
}
