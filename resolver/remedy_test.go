package resolver_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// inChannels subscribes to package "app". Each channel is a chain of versions, after
// the one that its first replaces, or "-". The default channel is "main".
func inChannels(channel, installed string, channels map[string]string) resolver.Request {
	var b catalog.Builder
	b.AddPackage(catalog.PackageSpec{Name: "app", DefaultChannel: "main"})
	bundle := func(version string) catalog.BundleSpec {
		return catalog.BundleSpec{Package: "app", Name: "app.v" + version, Version: version + ".0", Image: "registry.example/app"}
	}
	added := map[string]bool{}
	for name, chain := range channels {
		spec, versions := catalog.ChannelSpec{Package: "app", Name: name}, strings.Fields(chain)
		for i, version := range versions[1:] {
			spec.Entries = append(spec.Entries, catalog.EntrySpec{Name: "app.v" + version, Replaces: "app.v" + versions[i]})
			if !added[version] {
				added[version] = true
				b.AddBundle(bundle(version))
			}
		}
		b.AddChannel(spec)
	}
	request := subscribedTo(&b, "app")
	request.Subscriptions[0].Channel = channel
	if installed != "" {
		request.Subscriptions[0].CurrentCSV = "app.v" + installed
		request.Installed = []resolver.Installed{{Bundle: catalog.NewBundle(bundle(installed), catalog.Limits{})}}
	}
	return request
}

func TestRemediesPreferStableChannelsAndSayWhereTheyLead(t *testing.T) {
	for name, c := range map[string]struct {
		channel, installed string
		channels           map[string]string
		avoid              []string
		want, ending       string // the remedy's channel, and the end of its text
		unstable           []string
		behind             string
	}{
		"stable before newer": {channel: "gone", installed: "1.0", want: "lts", ending: "to get app 1.1.0",
			channels: map[string]string{"main": "- 1.2", "lts": "1.0 1.1", "candidate": "1.0 1.3"}},
		"staying before unstable": {channel: "gone", installed: "1.0", want: "lts", ending: "to stay at app 1.0.0",
			channels: map[string]string{"main": "- 1.2", "lts": "- 1.0", "candidate": "1.0 1.3"}},
		"unstable if it must": {channel: "gone", installed: "1.0", want: "candidate", ending: "candidate is an unstable channel", unstable: []string{"candidate"},
			channels: map[string]string{"main": "- 1.2", "candidate": "1.0 1.3"}},
		"unstable already": {channel: "nightly", installed: "1.0", want: "candidate", ending: "to get app 1.3.0",
			channels: map[string]string{"main": "- 1.2", "lts": "1.0 1.1", "candidate": "1.0 1.3"}},
		"misspelt": {channel: "candidat", want: "candidate", ending: "candidate is an unstable channel", unstable: []string{"candidate"},
			channels: map[string]string{"main": "- 1.2", "candidate": "- 1.3"}},
		"stable is no slip for unstable": {channel: "stable", want: "main", ending: "to get app 1.2.0",
			channels: map[string]string{"main": "- 1.2", "unstable": "- 1.3"}},
		"avoided": {channel: "gone", installed: "1.0", avoid: []string{"l*", "cand*"},
			channels: map[string]string{"main": "- 1.2", "lts": "1.0 1.1", "candidate": "1.0 1.3"}},
		"more switches before unstable": {channel: "main", installed: "1.0", want: "one", ending: "back to channel main",
			channels: map[string]string{"main": "1.2 1.3", "one": "1.0 1.1", "two": "1.1 1.2", "beta": "1.0 1.2"}},
		"a way round an avoided channel": {channel: "main", installed: "1.0", avoid: []string{"one"}, want: "beta", ending: "beta is an unstable channel", unstable: []string{"beta"},
			channels: map[string]string{"main": "1.2 1.3", "one": "1.0 1.1", "two": "1.1 1.2", "beta": "1.0 1.2"}},
		"far back": {channel: "main", installed: "1.0", want: "lts", ending: "far behind 3.0.0", behind: "app.v3.0",
			channels: map[string]string{"main": "- 3.0", "lts": "1.0 1.1"}},
	} {
		request := inChannels(c.channel, c.installed, c.channels)
		request.AvoidChannels = c.avoid
		e, err := resolver.Explain(t.Context(), request, "app")
		if err != nil {
			t.Fatal(err)
		}
		if c.want == "" || len(e.Remedies) != 1 {
			if c.want != "" || len(e.Remedies) != 0 {
				t.Errorf("%s: got\n%s", name, e)
			}
			continue
		}
		r, behind := e.Remedies[0], ""
		if r.Behind != nil {
			behind = r.Behind.Name()
		}
		if r.Subscription.Channel != c.want || !strings.HasSuffix(r.String(), c.ending) || !slices.Equal(r.Unstable, c.unstable) || behind != c.behind {
			t.Errorf("%s: got %q, unstable %q, behind %q", name, r, r.Unstable, behind)
		}
	}
}

func TestAMalformedChannelPatternIsRefused(t *testing.T) {
	if _, err := resolver.Resolve(t.Context(), resolver.Request{AvoidChannels: []string{"beta["}}); !errors.Is(err, resolver.ErrInvalidRequest) {
		t.Errorf("got %v", err)
	}
}
