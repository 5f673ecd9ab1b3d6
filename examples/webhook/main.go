// Webhook previews each Subscription as it is applied, and warns of what would
// go wrong. With -refuse, it rejects a new one that cannot work.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/go-logr/logr"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	ctrl "sigs.k8s.io/controller-runtime"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/cluster"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

func main() {
	var server webhook.Options
	var catalogs cluster.CatalogOptions
	refuse := flag.Bool("refuse", false, "reject a new Subscription that cannot work, instead of warning")
	flag.StringVar(&server.Host, "host", "", "`address` to listen on (default all)")
	flag.IntVar(&server.Port, "port", 9443, "`port` to listen on")
	flag.StringVar(&server.CertDir, "cert-dir", "/etc/webhook", "`folder` with tls.crt and tls.key")
	flag.BoolVar(&catalogs.Sources.OLMPods, "olm-pods", false, "read catalog images from OLM's pods instead of pulling them")
	flag.Func("global-namespace", "`namespace` whose catalogs all others see (default openshift-marketplace on OpenShift, and otherwise olm)", func(name string) error {
		catalogs.GlobalNamespaces = append(catalogs.GlobalNamespaces, name)
		return nil
	})
	flag.Parse()
	catalogs.Cache.Logger = slog.Default()
	ctrl.SetLogger(logr.FromSlogHandler(slog.Default().Handler()))
	if err := run(server, catalogs, *refuse); err != nil {
		fmt.Fprintln(os.Stderr, "webhook:", err)
		os.Exit(1)
	}
}

func run(server webhook.Options, options cluster.CatalogOptions, refuse bool) error {
	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	manager, err := ctrl.NewManager(config, ctrl.Options{
		Cache: cluster.InformerOptions(), WebhookServer: webhook.NewServer(server), Metrics: metricsserver.Options{BindAddress: "0"},
	})
	if err != nil {
		return err
	}
	catalogs, err := cluster.AddCatalogs(manager, options)
	if err != nil {
		return err
	}
	manager.GetWebhookServer().Register("/subscriptions", &admission.Webhook{Handler: reviewer{catalogs, refuse}})
	return manager.Start(ctrl.SetupSignalHandler())
}

type reviewer struct {
	catalogs *cluster.Catalogs
	refuse   bool
}

// Handle never refuses an edit, which may be the cure, nor a step of OLM's own plan, nor for want of an answer.
func (r reviewer) Handle(ctx context.Context, request admission.Request) admission.Response {
	var proposal, old v1alpha1.Subscription
	if err := json.Unmarshal(request.Object.Raw, &proposal); err != nil {
		return unchecked(err)
	}
	edit := request.Operation == admissionv1.Update
	if edit && json.Unmarshal(request.OldObject.Raw, &old) == nil && sameWish(&old, &proposal) {
		return admission.Allowed("")
	}
	ctx, cancel := context.WithTimeout(ctx, 25*time.Second) // within the timeoutSeconds of webhook.yaml
	defer cancel()
	preview, err := r.catalogs.Preview(ctx, &proposal, cluster.PreviewOptions{})
	if err != nil {
		return unchecked(err)
	}

	refusable := r.refuse && !edit && proposal.Annotations["olm.generated-by"] == ""
	var warnings []string
	for _, f := range preview.Findings {
		message := fmt.Sprintf("%s: %s: %s; next: %s", f.Subscription, f.Code, f.Message, f.Next)
		if refusable && !preview.WillWork && f.Subscription == proposal.Name && lasting(f, preview.Verdict) {
			return admission.Denied(message)
		}
		if f.Severity != resolver.SeverityNote {
			warnings = append(warnings, message)
		}
	}
	for _, other := range preview.Difference.Verdicts {
		warnings = append(warnings, fmt.Sprintf("%s would become %s: %s", other.Subscription, other.After.Outcome, other.After.Message))
	}
	return admission.Allowed("").WithWarnings(warnings...)
}

func sameWish(a, b *v1alpha1.Subscription) bool {
	return equality.Semantic.DeepEqual(a.Spec, b.Spec) && a.Annotations[kube.VersionRangeAnnotation] == b.Annotations[kube.VersionRangeAnnotation]
}

// lasting reports whether a finding is an error that the Subscription itself brings about,
// as opposed to an outage or a neighbour's fault.
func lasting(f kube.Finding, verdict resolver.Verdict) bool {
	return f.Severity == resolver.SeverityError && !verdict.Reason.Transient() && f.Code != kube.CodeRefusedByOLM
}

func unchecked(err error) admission.Response {
	return admission.Allowed("").WithWarnings("this Subscription was not checked: " + err.Error())
}
