package cli

import (
	"context"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/cluster"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// state is a cluster as stateFlags describe it.
type state struct {
	flags   *stateFlags
	policy  resolver.Request
	objects *kube.Objects
	live    *cluster.Live // nil if no cluster was read
	// remarks say what could not be read, or was passed over.
	remarks []finding.Finding
	// kubeVersion and openShiftVersion are those given or learned, or "".
	kubeVersion, openShiftVersion string

	sources  *cluster.Sources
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
	policy, err := f.policy(f.kubeVersion, f.openShiftVersion)
	if err != nil {
		return nil, err
	}
	given, err := parseLocations("--catalog", f.catalogs)
	if err != nil {
		return nil, err
	}
	s := &state{
		flags: f, policy: policy, kubeVersion: f.kubeVersion, openShiftVersion: f.openShiftVersion,
		objects: &kube.Objects{DefaultNamespace: f.namespace, Limits: f.sources.limits},
	}
	s.sources = &cluster.Sources{Objects: s.objects, Limits: f.sources.limits, CacheDir: f.sources.cacheDir}
	switch nothingGiven := len(f.input.files) == 0 && len(f.catalogs) == 0; {
	case f.live != nil && (nothingGiven || f.live.context != "" || f.live.kubeconfig != ""):
		err = s.readCluster(ctx)
	case nothingGiven:
		err = usagef("nothing to read: give -f or --catalog")
	}
	if err != nil {
		return nil, err
	}
	if err := s.readFiles(ctx, c); err != nil {
		return nil, err
	}
	if err := s.checkSubscriptions(c); err != nil {
		return nil, err
	}
	s.declared, err = s.declare(given)
	return s, err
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
	s.proposal.queueLast(&request)
	return request
}
