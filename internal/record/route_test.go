package record

import (
	"strings"
	"testing"

	"github.com/lcttrace/lcttrace/internal/record/sample"
)

func TestTheNameOfARequestThatPassesRouters(t *testing.T) {
	mux := func(pattern, path string) sample.Route { return sample.Route{Pattern: pattern, Path: path} }
	other := func(pattern, path string) sample.Route {
		return sample.Route{Pattern: pattern, Path: path, Form: sample.PathOnly}
	}
	strip := func(prefix, path string) sample.Route {
		return sample.Route{Pattern: prefix, Path: path, Form: sample.PrefixOnly}
	}
	const url = "/shop/orders/7"
	for _, c := range []struct {
		what    string
		choices []sample.Route
		want    string
	}{
		{"one router", []sample.Route{mux("/shop/orders/{id}", url)}, "/shop/orders/{id}"},
		{"no route", []sample.Route{other("", url)}, ""},
		{"whole patterns", []sample.Route{mux("/shop/", url), other("/shop/:a/:b", url)}, "GET /shop/:a/:b"},
		{"a stripped prefix", []sample.Route{mux("/shop/", url), mux("GET /orders/{id}", "/orders/7")},
			"GET /shop/orders/{id}"},
		{"two", []sample.Route{mux("/{tenant}/", url), other("/orders/*", "/orders/7"), mux("GET x.org/{id}", "/7")},
			"GET x.org/{tenant}/orders/{id}"},
		{"a part of one", []sample.Route{mux("/shop/orders/", url), mux("/orders/{id}", "/orders/7")},
			"/shop/orders/{id}"},
		{"with no router before it", []sample.Route{strip("/shop", url), mux("/orders/{id}", "/orders/7")},
			"/shop/orders/{id}"},
		{"with no router after it", []sample.Route{mux("/shop/", url), strip("/shop/", url)}, "/shop/"},
		{"that no pattern has", []sample.Route{other("/shop/*", url), mux("/{id}", "/7")}, "/shop/*/{id}"},
		{"after a rest", []sample.Route{mux("/shop/{rest...}", url), mux("/orders/{id}", "/orders/7")},
			"/shop/orders/{id}"},
		{"after gorilla's prefix", []sample.Route{other("/shop", url), mux("/orders/{id}", "/orders/7")},
			"/shop/orders/{id}"},
		{"that chi has too", []sample.Route{other("/shop/*", url), other("/shop/orders/{id}", "/orders/7")},
			"GET /shop/orders/{id}"},
		{"a rewritten path", []sample.Route{mux("/", url), mux("/v2/{id}", "/v2/7")}, "/v2/{id}"},
		{"a sub-request", []sample.Route{mux("/shop/orders/{id}", url), mux("/fragment", "/fragment")},
			"/shop/orders/{id}"},
	} {
		r := route{method: "GET", path: url}
		got := ""
		for _, choice := range c.choices {
			if name, isBetter := r.follow(choice); isBetter {
				got = strings.TrimSpace(name.Method + " " + name.Text)
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.what, got, c.want)
		}
	}
}
