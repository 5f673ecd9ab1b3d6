package audit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/audit"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

func TestUsersOfARemovedChannelAreToldWhetherTheyCanSwitch(t *testing.T) {
	older := content{}.chain("app", "stable", 6, 7).chain("app", "old", 1, 5)
	now := content{}.chain("app", "stable", 6, 7).chain("app", "candidate", 3, 7).chain("app", "lts", 5, 6)
	report := run(t, audit.Request{Catalog: now.build(), Since: older.build()})
	expect(t, report, "error Stranded app/old 5", "error Stranded app/old 4", "error Stranded app/old 2,3", "error Stranded app/old 1")
	for i, want := range []string{"a switch to channel stable", "a switch to channel lts", "a switch to the unstable channel candidate", "no switch"} {
		f := report.Findings[i]
		if !strings.Contains(f.Message, want) || (f.Action.Remedy == nil) != (want == "no switch") || f.Action.Entries == nil {
			t.Errorf("got %+v, want %q", f, want)
		}
	}
}

func TestClosedChannel(t *testing.T) {
	for name, c := range map[string]struct {
		now  content
		next string // "" if the channel is open
	}{
		"it replaces the head":               {now: app().chain("app", "fast", 6, 7)},
		"it has the head":                    {now: app().chain("app", "fast", 5, 5)},
		"it replaces what the head leads to": {now: app().chain("app", "stable", 6, 6).chain("app", "fast", 7, 8)},
		"it starts later":                    {app().chain("app", "fast", 7, 8), "add app.v5 to the skips of app.v7;"},
		"it is behind":                       {app().chain("app", "fast", 1, 2), "if they are meant to switch"},
	} {
		findings := run(t, audit.Request{Catalog: c.now.build(), Since: app().build()}).Findings
		closed := len(findings) == 1 && findings[0].Code == finding.ClosedChannel && findings[0].Channel == "fast" && strings.HasPrefix(findings[0].Next, c.next)
		if c.next == "" && len(findings) > 0 || c.next != "" && !closed {
			t.Errorf("%s: got %+v", name, findings)
		}
	}
	expect(t, run(t, audit.Request{Catalog: app().chain("new", "stable", 1, 2).build(), Since: app().build()}))
}

func TestAReleaseThatMissedAChannelIsAddedToIt(t *testing.T) {
	older := content{}.chain("app", "stable", 1, 2).chain("app", "fast", 1, 4)
	now := older.clone().chain("app", "fast", 5, 5).chain("app", "stable", 5, 5)
	pruned := content{}.chain("app", "stable", 5, 5).chain("app", "fast", 1, 5)
	for name, request := range map[string]audit.Request{
		"alone":                 {Catalog: now.build()},
		"since":                 {Catalog: now.build(), Since: older.build()},
		"with its users pruned": {Catalog: pruned.build(), Since: content{}.chain("app", "stable", 2, 2).chain("app", "fast", 1, 4).build()},
	} {
		findings := run(t, request).Findings
		for _, f := range findings {
			names := []string{}
			for _, entry := range f.Action.Entries {
				names = append(names, entry.Name)
			}
			if !slices.Equal(names, []string{"app.v4", "app.v3"}) || !strings.HasPrefix(f.Next, "add 3.0.0 and 4.0.0 to the channel, as in channel fast") {
				t.Errorf("%s: got %+v", name, f)
			}
		}
		if len(findings) == 0 {
			t.Errorf("%s: no finding", name)
		}
	}
}

func TestAMissingProviderIsOneGroupAfterTheOtherErrors(t *testing.T) {
	c := content{}.chain("ant", "stable", 1, 3).chain("ant", "fast", 2, 3).chain("bee", "stable", 1, 2).chain("zebra", "stable", 1, 3)
	c.change("ant", 2, 3, having(requires("Issuer", "v1"), requires("Certificate", "v1"))).change("bee", 2, 2, having(requires("Certificate", "v1")))
	c.change("zebra", 2, 2, having(withdrawn())).chain("cat", "stable", 1, 1).change("cat", 1, 1, having(catalog.RequiresPackage("vault", ">=1.0.0")))
	var got []string
	for _, g := range audit.ByCause(run(t, audit.Request{Catalog: c.build()}).Findings) {
		message, _, _ := strings.Cut(g.Message, ";")
		got = append(got, string(g.Severity)+": "+message)
	}
	want := []string{
		"error: users of 1.0.0 cannot upgrade: zebra 2.0.0 is ineligible: it has the olm.deprecated property",
		"error: for lack of a provider of API group example.com, 4 users cannot upgrade and 3 bundles cannot be installed",
		"error: the head, 1.0.0, cannot be installed: cat 1.0.0 requires vault >=1.0.0, which nothing provides",
		"warning: 2.0.0 cannot be installed: zebra 2.0.0 is ineligible: it has the olm.deprecated property",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}
