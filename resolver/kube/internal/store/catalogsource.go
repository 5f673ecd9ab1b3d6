package store

import (
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
)

// CatalogSpec is what a CatalogSource or a ClusterCatalog asks for, validated.
type CatalogSpec struct {
	ID       catalog.ID
	UID      string
	Priority int

	// Address, Image or ConfigMap says where the content is; at most one is set.
	Address   string
	Image     string
	ConfigMap string
	// CatalogDir is the folder of Image that holds the catalog, if the spec says.
	CatalogDir string
	// Secrets names the pull secrets for Image, which are in the catalog's namespace.
	Secrets []string
	// Service is the in-cluster address at which OLM last served that content. Only
	// a running OLM keeps it current, so it may be dead or serve an earlier Image.
	Service string
	// URL is where catalogd serves a ClusterCatalog inside the cluster, if its status says.
	URL string
	// ResolvedImage is the digest of Image that catalogd serves, if the status is up to date.
	ResolvedImage string

	// PollInterval is zero if the catalog is not to be polled.
	PollInterval time.Duration
	// Warning is a fault with which the catalog still serves, of reason catalog.ReasonInvalidIntervalError.
	Warning error
	// Err is a fault with which it cannot, of reason catalog.ReasonSpecInvalidError.
	Err error
}

// ValidateCatalogSource checks one CatalogSource, whatever it holds. To get one
// from JSON without the panic in its own decoder, use [kube.Objects.CatalogSpecs].
func ValidateCatalogSource(source *v1alpha1.CatalogSource) CatalogSpec {
	spec := CatalogSpec{ID: catalog.ID{Namespace: source.Namespace, Name: source.Name}, UID: string(source.UID), Priority: source.Spec.Priority}
	if service := source.Status.RegistryServiceStatus; service != nil && service.ServiceName != "" {
		spec.Service = net.JoinHostPort(service.ServiceName+"."+service.ServiceNamespace+".svc", service.Port)
	}
	if err := spec.locate(source.Spec); err != nil {
		spec.Err = &catalog.Error{Reason: catalog.ReasonSpecInvalidError, Err: err}
	}
	if strategy := source.Spec.UpdateStrategy; strategy != nil && strategy.RegistryPoll != nil {
		spec.setInterval(strategy.RegistryPoll)
	}
	return spec
}

func (s *CatalogSpec) locate(spec v1alpha1.CatalogSourceSpec) error {
	switch spec.SourceType {
	case v1alpha1.SourceTypeGrpc:
		if spec.Address == "" {
			return s.locateImage(spec)
		}
		s.Address = spec.Address
	case v1alpha1.SourceTypeConfigmap, v1alpha1.SourceTypeInternal:
		if s.ConfigMap = spec.ConfigMap; s.ConfigMap == "" {
			return fmt.Errorf("sourceType %s needs spec.configMap", spec.SourceType)
		}
	default:
		return fmt.Errorf("spec.sourceType is %q: want grpc, configmap or internal", spec.SourceType)
	}
	return nil
}

func (s *CatalogSpec) locateImage(spec v1alpha1.CatalogSourceSpec) error {
	if spec.Image == "" {
		return errors.New("sourceType grpc needs spec.image or spec.address")
	}
	s.Image = spec.Image
	for _, name := range spec.Secrets {
		if name != "" { // charts leave an empty item, which OLM passes over
			s.Secrets = append(s.Secrets, name)
		}
	}
	if pod := spec.GrpcPodConfig; pod != nil && pod.ExtractContent != nil {
		s.CatalogDir = pod.ExtractContent.CatalogDir
	}
	return nil
}

func (s *CatalogSpec) setInterval(poll *v1alpha1.RegistryPoll) {
	const longestQuote = 64
	written := poll.RawInterval
	if written == "" && poll.Interval != nil && poll.ParsingError == "" {
		written = poll.Interval.Duration.String() // set by a program, never decoded
	}
	var err error
	if s.PollInterval, err = time.ParseDuration(written); err != nil || s.PollInterval <= 0 {
		s.PollInterval = v1alpha1.DefaultRegistryPollDuration
		s.Warning = &catalog.Error{Reason: catalog.ReasonInvalidIntervalError, Err: fmt.Errorf(
			"spec.updateStrategy.registryPoll.interval is %q, not a positive duration such as 45m; using the default, %s",
			text.Clip(written, longestQuote), s.PollInterval)}
	}
}

// CatalogSpecs validates every CatalogSource, by namespace and name. One that
// could not be decoded has that as its Err.
func (s *Store) CatalogSpecs() (specs []CatalogSpec) {
	for _, source := range s.CatalogSources() {
		spec := ValidateCatalogSource(source)
		if err := s.In(source.Namespace).CatalogSources[source.Name].Err; err != nil {
			spec.Err = &catalog.Error{Reason: catalog.ReasonSpecInvalidError, Err: err}
		}
		specs = append(specs, spec)
	}
	return specs
}
