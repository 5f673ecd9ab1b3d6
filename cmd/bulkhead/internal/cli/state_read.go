package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/cluster"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

func (s *state) readCluster(ctx context.Context) (err error) {
	f := s.flags
	s.live, err = f.live.load(ctx, s.objects, cluster.LoadOptions{Namespace: f.namespace, GlobalNamespaces: f.globalNamespaces})
	if err != nil {
		return err
	}
	s.sources.Reader = s.live.Reader
	s.openShiftVersion = cmp.Or(f.openShiftVersion, s.live.OpenShiftVersion)
	if f.kubeVersion == "" && f.openShiftVersion == "" { // another OpenShift has another Kubernetes
		s.kubeVersion = s.live.KubeVersion
	}
	s.policy, err = f.policy(s.kubeVersion, s.openShiftVersion)
	return err
}

func (s *state) readFiles(ctx context.Context, c Console) error {
	inCluster := allSubscriptions(s.objects)
	notes, err := s.flags.input.read(ctx, s.objects, c.Stdin)
	if err != nil {
		return withLimitHint(err)
	}
	keepHistory(s.objects, inCluster)
	for _, unreadable := range s.objects.Errors() {
		s.remark(c, finding.Finding{
			Code: codeUnreadableObject, Severity: resolver.SeverityError, Message: withLimitHint(unreadable).Error(),
			Cause: finding.Reference{Kind: unreadable.Kind, Namespace: unreadable.Namespace, Name: unreadable.Name},
		})
	}
	for _, f := range s.objects.InputFindings() {
		s.remark(c, f)
	}
	s.note(c, notes)
	return nil
}

// note makes remarks of the notes that are new.
func (s *state) note(c Console, notes []string) {
	for _, note := range notes {
		if !slices.ContainsFunc(s.remarks, func(f finding.Finding) bool { return f.Message == redact.Message(note) }) {
			s.remark(c, finding.Finding{Code: finding.NotChecked, Severity: resolver.SeverityNote, Message: note})
		}
	}
}

func (s *state) remark(c Console, f finding.Finding) {
	f.Message = redact.Message(f.Message)
	s.remarks = append(s.remarks, f)
	if !s.flags.reportsRemarks {
		c.warn(f.Message)
	}
}

// checkSubscriptions says so if there is nothing to resolve. Catalogs alone can
// be checked, but files that hold nothing of use are an error.
func (s *state) checkSubscriptions(c Console) error {
	f := s.flags
	namespaces, places := s.objects.Namespaces(), f.input.files
	if s.live != nil {
		places = append([]string{"the cluster"}, places...)
	}
	var missing error
	switch place := text.List(places, "or", 3); {
	case len(f.installs) > 0 || slices.Contains(namespaces, f.namespace) || f.namespace == "" && len(namespaces) > 0:
		return nil
	case place == "":
		missing = errors.New("no subscriptions were given with -f, so only catalogs are checked")
	case len(namespaces) > 0:
		missing = fmt.Errorf("no subscriptions in namespace %q of %s; there are some in %s", f.namespace, place, text.List(namespaces, "and", 5))
	case len(f.input.files) == 0:
		missing = errors.New("found no subscriptions in the cluster")
	default:
		missing = fmt.Errorf("no subscriptions in %s: want objects of kind Subscription and apiVersion operators.coreos.com/v1alpha1", place)
	}
	if s.live != nil || len(places) == 0 || len(s.objects.CatalogSources()) > 0 || len(s.objects.Errors()) > 0 {
		c.warn(missing.Error())
		return nil
	}
	if f.reportsRemarks { // there will be no report, and these may be the reason
		for _, remark := range s.remarks {
			c.warn(remark.Message)
		}
	}
	return missing
}

func allSubscriptions(objects *kube.Objects) (all []*v1alpha1.Subscription) {
	for _, namespace := range objects.Namespaces() {
		all = append(all, objects.Subscriptions(namespace)...)
	}
	return all
}

// keepHistory gives each manifest that has replaced one of the cluster's
// subscriptions the identity and status that applying it would leave.
func keepHistory(objects *kube.Objects, inCluster []*v1alpha1.Subscription) {
	for _, old := range inCluster {
		present := objects.Subscriptions(old.Namespace)
		i := slices.IndexFunc(present, func(s *v1alpha1.Subscription) bool { return s.Name == old.Name && s.UID == "" })
		unreadable := slices.ContainsFunc(objects.Errors(), func(e *kube.ObjectError) bool {
			return e.Kind == v1alpha1.SubscriptionKind && e.Namespace == old.Namespace && e.Name == old.Name
		})
		if i >= 0 && !unreadable {
			applied := present[i].DeepCopy()
			applied.UID, applied.CreationTimestamp, applied.Status = old.UID, old.CreationTimestamp, old.Status
			objects.Add(applied)
		}
	}
}
