package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// state is a cluster as stateFlags describe it.
type state struct {
	flags   *stateFlags
	policy  resolver.Request
	objects *kube.Objects
	// notes say what was passed over in reading.
	notes []string
	// kubeVersion and openShiftVersion are those given or learned, or "".
	kubeVersion, openShiftVersion string

	declared []declared
	catalogs []loaded  // once use has set them
	proposal *proposal // likewise, under --install
}

// read returns the state with its catalogs loaded, and what --install proposes among its objects.
func (f *stateFlags) read(ctx context.Context, c Console) (*state, error) {
	s, err := f.open(ctx, c)
	if err != nil {
		return nil, err
	}
	catalogs, err := s.load(ctx, c, s.declared)
	if err != nil {
		return nil, err
	}
	return s, s.use(catalogs)
}

// open reads the objects and declares the catalogs, for the caller to load and use.
func (f *stateFlags) open(ctx context.Context, c Console) (*state, error) {
	if len(f.input.files) == 0 && len(f.catalogs) == 0 {
		return nil, usagef("nothing to read: give -f or --catalog")
	}
	policy, err := f.policy()
	if err != nil {
		return nil, err
	}
	given, err := parseLocations("--catalog", f.catalogs)
	if err != nil {
		return nil, err
	}
	f.sources.fetchMinKubeVersion = f.kubeVersion != ""
	s := &state{
		flags: f, policy: policy, kubeVersion: f.kubeVersion, openShiftVersion: f.openShiftVersion,
		objects: &kube.Objects{DefaultNamespace: f.namespace, Limits: f.sources.limits},
	}
	if s.notes, err = f.input.read(ctx, s.objects, c.Stdin); err != nil {
		return nil, err
	}
	if err := s.warn(c); err != nil {
		return nil, err
	}
	s.declared, err = s.declare(given)
	return s, err
}

// warn prints what could not be read. Catalogs alone can be checked, but files
// that hold nothing of use are an error.
func (s *state) warn(c Console) error {
	for _, unreadable := range s.objects.Errors() {
		c.warn(unreadable.Error())
	}
	for _, note := range s.notes {
		c.warn(note)
	}
	missing := s.noSubscriptions()
	switch {
	case missing == nil:
	case len(s.flags.input.files) > 0 && len(s.objects.CatalogSources()) == 0 && len(s.objects.Errors()) == 0:
		return missing
	default:
		c.warn(missing.Error())
	}
	return nil
}

// noSubscriptions says so if there is nothing to resolve.
func (s *state) noSubscriptions() error {
	f := s.flags
	namespaces, files := s.objects.Namespaces(), text.List(f.input.files, "or", 3)
	switch {
	case len(f.installs) > 0:
	case files == "":
		return errors.New("no subscriptions were given with -f, so only catalogs are checked")
	case len(namespaces) == 0:
		return fmt.Errorf("no subscriptions in %s: want objects of kind Subscription and apiVersion operators.coreos.com/v1alpha1", files)
	case f.namespace != "" && !slices.Contains(namespaces, f.namespace):
		return fmt.Errorf("no subscriptions in namespace %q of %s; there are some in %s", f.namespace, files, text.List(namespaces, "and", 5))
	}
	return nil
}

// use makes these the cluster's present catalogs, in which --install finds its packages.
func (s *state) use(catalogs []loaded) (err error) {
	s.catalogs = catalogs
	if len(s.flags.installs) > 0 {
		s.proposal, err = s.propose()
	}
	return err
}

// namespaces are those to resolve.
func (s *state) namespaces() []string {
	if s.flags.namespace != "" {
		return []string{s.flags.namespace}
	}
	return s.objects.Namespaces()
}

// request returns a namespace's request, with the policy and rules that the flags ask for.
func (s *state) request(namespace string, catalogs []catalog.View) resolver.Request {
	request := s.objects.Request(namespace, catalogs, s.flags.globalNamespaces...)
	request.OnOutage, request.Rules, request.ProvidedAPIs = s.policy.OnOutage, s.policy.Rules, s.policy.ProvidedAPIs
	request.NoAdoption, request.Budget, request.SATOnly = s.policy.NoAdoption, s.policy.Budget, s.policy.SATOnly
	return request
}
