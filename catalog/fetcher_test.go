package catalog_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bulkhead/bulkhead/catalog"
)

// chain builds a package of so many bundles, whose source can say more of each.
func chain(b *catalog.Builder, length int) (*catalog.Snapshot, []*catalog.Bundle) {
	channel := catalog.ChannelSpec{Package: "p", Name: "stable"}
	for i := range length {
		name := fmt.Sprintf("1.0.%d", i)
		b.AddBundle(catalog.BundleSpec{Package: "p", Name: name, Version: name, Image: "example.com/p:" + name, HasManifests: true})
		channel.Entries = append(channel.Entries, catalog.EntrySpec{Name: name, Replaces: fmt.Sprintf("1.0.%d", i-1)})
	}
	b.AddChannel(channel)
	b.AddPackage(catalog.PackageSpec{Name: "p", DefaultChannel: "stable"})
	s := b.Build()
	return s, s.Package("p").Bundles()
}

// slowSource takes so long to answer, on the test's own clock.
type slowSource struct {
	delay time.Duration
	calls int
}

func (s *slowSource) wait(ctx context.Context) error {
	s.calls++
	select {
	case <-time.After(s.delay):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *slowSource) builder() *catalog.Builder {
	return &catalog.Builder{
		Describe: func(ctx context.Context, _ []*catalog.Bundle) ([]catalog.BundleSpec, error) { return nil, s.wait(ctx) },
		Manifests: func(ctx context.Context, _ *catalog.Bundle, _ catalog.Position) ([][]byte, error) {
			return [][]byte{[]byte("kind: Service")}, s.wait(ctx)
		},
	}
}

func TestWaitsAreBoundedAndFailuresRemembered(t *testing.T) {
	for name, fetch := range map[string]func(context.Context, *catalog.Snapshot, []*catalog.Bundle) error{
		"Describe": func(ctx context.Context, s *catalog.Snapshot, bundles []*catalog.Bundle) error {
			_, err := s.Describe(ctx, bundles...)
			return err
		},
		"Manifests": func(ctx context.Context, s *catalog.Snapshot, bundles []*catalog.Bundle) error {
			_, err := s.Manifests(ctx, bundles[0], nil)
			return err
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			source := &slowSource{delay: time.Hour}
			s, bundles := chain(source.builder(), 200)
			want := func(ctx context.Context, bundles []*catalog.Bundle, wantErr string, waited time.Duration, calls int) {
				t.Helper()
				start := time.Now()
				if err := fetch(ctx, s, bundles); fmt.Sprint(err) != wantErr || time.Since(start) != waited || source.calls != calls {
					t.Errorf("%s: got %v after %v and %d calls, want %s after %v and %d", name, err, time.Since(start), source.calls, wantErr, waited, calls)
				}
			}
			hurried, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			want(hurried, bundles, "context deadline exceeded", time.Second, 1)
			const silence = "the catalog did not answer within 15s"
			want(t.Context(), bundles[:100], silence, 15*time.Second, 2)
			source.delay = 0
			time.Sleep(catalog.FetchPause - 1)
			want(t.Context(), bundles[100:], silence, 0, 2)
			time.Sleep(time.Nanosecond)
			want(t.Context(), bundles[:1], "<nil>", 0, 3)
			want(t.Context(), bundles[:1], "<nil>", 0, 3)
		})
	}
}

func TestDescribingThousandsOutlastsTheTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, bundles := chain((&slowSource{delay: 10 * time.Second}).builder(), 2000)
		if learned, err := s.Describe(t.Context(), bundles...); !learned || err != nil {
			t.Errorf("learned %t with error %v", learned, err)
		}
	})
}

func TestOwnsAPIServices(t *testing.T) {
	const owned, required = `{"owned":[{"kind":"Cart"}]}`, `{"required":[{"kind":"Cart"}]}`
	csv := func(services string) catalog.BundleSpec {
		return catalog.BundleSpec{Manifests: [][]byte{[]byte(`{"kind":"ClusterServiceVersion","spec":{"apiservicedefinitions":` + services + `}}`)}}
	}
	metadata := func(services string) catalog.BundleSpec {
		return bundle("1.0.0", property("olm.csv.metadata", `{"apiServiceDefinitions":`+services+`}`))
	}
	for services, want := range map[string]bool{owned: true, required: false, "{}": false} {
		for _, spec := range []catalog.BundleSpec{csv(services), metadata(services)} {
			if got := catalog.NewBundle(spec, catalog.Limits{}).OwnsAPIServices(); got != want {
				t.Errorf("%s%s: got %t", spec.Manifests, spec.Properties, got)
			}
		}
	}
}

func TestSuggestedNamespace(t *testing.T) {
	const annotations = `"annotations":{"operatorframework.io/suggested-namespace-template":"{}","operatorframework.io/suggested-namespace":"shop"}`
	for _, spec := range []catalog.BundleSpec{
		{Manifests: [][]byte{[]byte(`{"kind":"ClusterServiceVersion","metadata":{` + annotations + `}}`)}},
		bundle("1.0.0", property("olm.csv.metadata", `{`+annotations+`}`)),
	} {
		if got := catalog.NewBundle(spec, catalog.Limits{}).SuggestedNamespace(); got != "shop" {
			t.Errorf("%s%s: got %q", spec.Manifests, spec.Properties, got)
		}
	}
}

type pullerFunc func(image string) ([][]byte, error)

func (f pullerFunc) PullBundle(_ context.Context, image string) ([][]byte, error) { return f(image) }

func TestManifestsComeFromTheCatalogOrElseThePuller(t *testing.T) {
	b := &catalog.Builder{Limits: catalog.Limits{ObjectBytes: 100}}
	b.Manifests = func(_ context.Context, b *catalog.Bundle, _ catalog.Position) ([][]byte, error) {
		switch b.Name() {
		case "1.0.0":
			return nil, errors.New("lost")
		case "1.0.1":
			return [][]byte{[]byte("kind: [")}, nil
		case "1.0.2":
			return [][]byte{[]byte(strings.Repeat("---\nkind: Service\n", 10))}, nil
		case "1.0.3":
			return [][]byte{[]byte("\ufeffkind: Service\r\n---\r\n# nothing\r\n---\r\nkind: Role\r\n")}, nil
		}
		return nil, nil
	}
	s, bundles := chain(b, 5)
	pulls := pullerFunc(func(image string) ([][]byte, error) { return [][]byte{[]byte("from: " + image)}, nil })
	refuses := pullerFunc(func(string) ([][]byte, error) { return nil, errors.New("refused") })
	inline := catalog.NewBundle(catalog.BundleSpec{Manifests: [][]byte{[]byte("kind: Secret")}}, catalog.Limits{})
	for _, test := range []struct {
		bundle *catalog.Bundle
		puller catalog.Puller
		want   string
	}{
		{bundles[0], nil, "[] lost"},
		{bundles[0], pulls, `[{"from":"example.com/p:1.0.0"}] <nil>`},
		{bundles[0], refuses, "[] lost; refused"},
		{bundles[1], nil, "[] the bundle's manifests cannot be read"},
		{bundles[2], nil, "over the limit of 100 bytes"},
		{bundles[3], refuses, `[{"kind":"Service"} {"kind":"Role"}] <nil>`},
		{bundles[4], pulls, `[{"from":"example.com/p:1.0.4"}] <nil>`},
		{bundles[4], nil, "[] " + catalog.ErrNoManifests.Error()},
		{bundles[4], refuses, "[] refused"},
		{inline, refuses, `[{"kind":"Secret"}] <nil>`},
	} {
		objects, err := s.Manifests(t.Context(), test.bundle, test.puller)
		absent := test.bundle == bundles[4] && test.puller == nil
		if got := fmt.Sprintf("%s %v", objects, err); !strings.Contains(got, test.want) || errors.Is(err, catalog.ErrNoManifests) != absent {
			t.Errorf("%s: got %s, want %s", test.bundle.Name(), got, test.want)
		}
	}
}
