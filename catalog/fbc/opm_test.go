package fbc_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
)

func opmRejects(content string) bool {
	config, err := declcfg.LoadReader(strings.NewReader(content))
	if err == nil {
		_, err = declcfg.ConvertToModel(*config)
	}
	return err != nil
}

// TestProblemsAgreeWithOpm puts each fault to opm's own validation too.
func TestProblemsAgreeWithOpm(t *testing.T) {
	const (
		harmless, degrades, spoils = "harmless", "degrades", "spoils"
		last, identity             = `{"type":"olm.maxOpenShiftVersion","value":4.10}`, `{"type":"olm.package","value":{"packageName":"gauge","version":"1.0.0"}}`
		skips, notices             = `"skips":["gauge.v0.9.0"]`, `{"schema":"olm.deprecations"`
	)
	if opmRejects(asJSON) {
		t.Fatal("opm rejects the sound catalog")
	}
	for _, c := range []struct{ from, to, effect string }{
		{`"relatedImages":[]`, `"relatedImages":[{"image":"Not An Image"}]`, harmless},
		{`"AAAA"`, `"?"`, harmless},
		{`{"base64data":"AAAA"}`, `[{"base64data":"AAAA"}]`, harmless},
		{`{"base64data":"AAAA"}`, `{"mediatype":1}`, harmless},
		{last, `{"type":"olm.csv.metadata","value":[]}`, harmless},
		{last, `{"type":"olm.csv.metadata","value":{"annotations":{"certified":false}}}`, harmless},
		{last, `{"type":"olm.csv.metadata","value":{"keywords":"a"}}`, harmless},
		{last, `{"type":"olm.csv.metadata","value":{"provider":"a"}}`, harmless},
		{last, `{"type":"olm.csv.metadata","value":{"installModes":{}}}`, harmless},
		{last, `{"type":"olm.csv.metadata","value":{"crdDescriptions":{"owned":["a"]}}}`, harmless},
		{notices, `{"schema":"olm.template.basic"}` + notices, harmless},
		{notices, notices + `}` + notices, degrades},
		{notices, notices + `,"package":"absent"}` + notices, degrades},
		{last, identity, degrades},
		{last, `{"value":1}`, degrades},
		{skips, `"skip":[]`, degrades},
		{skips, `"skips":[""]`, degrades},
		{skips, `"skipRange":"<v1"`, degrades},
		{skips, `"skipRange":"1.0.0 || || 2.0.0"`, degrades},
		{`"defaultChannel":"4.10"`, `"defaultChannel":"absent"`, degrades},
		{`"message":"old"`, `"message":""`, degrades},
		{last, `{"type":"olm.gvk","value":[]}`, spoils},
		{last, `{"type":"olm.gvk.required","value":{}}`, spoils},
		{last, `{"type":"olm.gvk.required","value":"a"}`, spoils},
		{last, `{"type":"olm.label","value":[]}`, spoils},
		{last, `{"type":"olm.package.required","value":{"packageName":"a","versionRange":"*"}}`, spoils},
		{last, `{"type":"olm.constraint","value":{"cel":{"rule":"1 +"}}}`, spoils},
		{last, `{"type":"olm.constraint","value":1},{"type":"olm.gvk","value":1}`, spoils},
		{last, `{"type":"olm.bundle.object","value":{"data":"?"}}`, spoils},
		{last, `{"type":"example"}`, spoils},
		{`,"version":"1.0.0"`, ``, spoils},
		{`gauge:1"`, `gauge@sha256:abc"`, spoils},
	} {
		content := strings.Replace(asJSON, c.from, c.to, 1)
		s, err := fbc.Read(t.Context(), strings.NewReader(content), catalog.Limits{})
		if err != nil || len(s.Problems()) != 1 {
			t.Errorf("%s: got error %v, or not one problem", c.to, err)
			continue
		}
		problem, effect := s.Problems()[0], degrades
		if slices.ContainsFunc(s.Package("gauge").Bundles(), func(b *catalog.Bundle) bool { return b.Err() != nil }) {
			effect = spoils
		} else if problem.Harmless {
			effect = harmless
		}
		if want := opmRejects(content); effect != c.effect || problem.Rejected != want {
			t.Errorf("%s: it %s and is rejected: %t; want %s and %t. %s", c.to, effect, problem.Rejected, c.effect, want, problem)
		}
	}
}
