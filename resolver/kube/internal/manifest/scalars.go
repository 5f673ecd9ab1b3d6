package manifest

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/internal/document"
)

// asWritten accepts unquoted scalars for strings, and avoids the decoding of
// updateStrategy in operator-framework/api, which panics on {}.
var asWritten = json.JoinOptions(document.Lenient, json.WithUnmarshalers(scalarReaders))

var scalarReaders = json.JoinUnmarshalers(
	json.UnmarshalFromFunc(document.ReadScalar),
	json.UnmarshalFromFunc(readConditionStatus[metav1.ConditionStatus]),
	json.UnmarshalFromFunc(readConditionStatus[corev1.ConditionStatus]),
	json.UnmarshalFromFunc(func(dec *jsontext.Decoder, _ *[]metav1.ManagedFieldsEntry) error { return dec.SkipValue() }),
	json.UnmarshalFromFunc(readUpdateStrategy),
	json.UnmarshalFromFunc(readInteger[int]),
	json.UnmarshalFromFunc(readInteger[int32]),
	json.UnmarshalFromFunc(readInteger[int64]),
	json.UnmarshalFromFunc(readBool),
)

// readInteger accepts YAML's other spellings, such as the file mode 0644.
func readInteger[I int | int32 | int64](dec *jsontext.Decoder, into *I) error {
	var written string
	if err := document.ReadScalar(dec, &written); err != nil {
		return err
	}
	n, err := strconv.ParseInt(cmp.Or(written, "0"), 0, 64)
	if *into = I(n); err != nil || int64(*into) != n {
		return fmt.Errorf("want a whole number, found %q", written)
	}
	return nil
}

// readBool accepts the YAML 1.1 words that kubectl does.
func readBool(dec *jsontext.Decoder, into *bool) error {
	var written string
	if err := document.ReadScalar(dec, &written); err != nil {
		return err
	}
	value, ok := document.Scalar(written).Bool()
	if !ok {
		return fmt.Errorf("want true or false, found %q", written)
	}
	*into = value
	return nil
}

func readConditionStatus[S ~string](dec *jsontext.Decoder, status *S) error {
	var written string
	err := document.ReadScalar(dec, &written)
	*status = S(cmp.Or(map[string]string{"true": "True", "false": "False"}[written], written))
	return err
}

func readUpdateStrategy(dec *jsontext.Decoder, strategy *v1alpha1.UpdateStrategy) error {
	var written struct {
		RegistryPoll *struct {
			Interval jsontext.Value `json:"interval"`
		} `json:"registryPoll"`
	}
	if err := json.UnmarshalDecode(dec, &written); err != nil || written.RegistryPoll == nil {
		return err
	}
	// Whatever the interval is, validation reports it and the catalog still serves.
	var interval document.Scalar
	if json.Unmarshal(written.RegistryPoll.Interval, &interval, document.Lenient) != nil {
		interval = document.Scalar(written.RegistryPoll.Interval)
	}
	strategy.RegistryPoll = &v1alpha1.RegistryPoll{RawInterval: string(interval)}
	return nil
}
