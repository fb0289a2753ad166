package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// The service's error codes that matter here.
const (
	codeNoKey    = "NoSuchKey"
	codeNoUpload = "NoSuchUpload"
	codeDenied   = "AccessDenied"
	// The reply to a HEAD request has no body, and so no code. The SDK then derives one from the HTTP status.
	codeNotFound = "NotFound"
)

var (
	// errBodyCut marks a body that did not arrive whole.
	errBodyCut = errors.New("the connection was cut")
	// errAbsent is for a path that is neither a key nor the prefix of one.
	errAbsent = &failure{code: codeNoKey, text: "there is no such key, and no key below it (" + codeNoKey + ")"}
)

// failure is why a request has failed for good.
type failure struct {
	status   int    // zero if there was no reply
	code     string // the service's error code
	text     string
	attempts int
}

func (f *failure) Error() string {
	if f.attempts > 1 {
		return fmt.Sprintf("%s, after %d attempts", f.text, f.attempts)
	}
	return f.text
}

func (f *failure) Is(target error) bool {
	return target == fs.ErrNotExist && (f.code == codeNoKey || f.code == codeNotFound) ||
		target == fs.ErrPermission && f.code == codeDenied
}

// failureOf returns the zero value for an error that holds no failure.
func failureOf(err error) failure {
	if f, isFailure := errors.AsType[*failure](err); isFailure {
		return *f
	}
	return failure{}
}

// wasRefused reports whether the request has certainly changed nothing: its only attempt got a 4xx status.
// After several attempts that is not certain, since an earlier one may have taken effect without a reply.
func (f failure) wasRefused() bool {
	return f.attempts == 1 && f.status >= http.StatusBadRequest && f.status < http.StatusInternalServerError
}

// newFailure keeps the service's reason, and leaves out the SDK's description of the request. It masks the secrets.
func newFailure(err error, attempts int, secrets []string) *failure {
	f := &failure{status: statusOf(err), text: err.Error(), attempts: attempts}
	if reason, hasReason := errors.AsType[smithy.APIError](err); hasReason {
		f.code = reason.ErrorCode()
		message := cmp.Or(strings.TrimSuffix(reason.ErrorMessage(), "."), http.StatusText(f.status))
		if f.code == codeNoUpload {
			message = "its upload was aborted, as happens when another tsthin writes the same file"
		}
		f.text = fmt.Sprintf("%s (%s)", message, f.code)
	} else if sending, wasSent := errors.AsType[*url.Error](err); wasSent {
		f.text = "the service does not answer: " + sending.Err.Error()
	}
	for _, secret := range secrets {
		if secret != "" {
			f.text = strings.ReplaceAll(f.text, secret, "***")
		}
	}
	return f
}

// secretsOf lists the credentials that must not be shown, even if a service or a proxy repeats them in an error.
func secretsOf(ctx context.Context, settings aws.Config) []string {
	credentials, _ := settings.Credentials.Retrieve(ctx) // Without credentials, there is no secret.
	return []string{credentials.SecretAccessKey, credentials.SessionToken}
}

func noCredentials(err error) error {
	cause := err.Error()
	if errors.As(err, new(*processcreds.ProviderError)) {
		cause = "credential_process has failed" // Its error may quote what it printed.
	}
	const advice = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or AWS_PROFILE, or give --anonymous to read a public bucket"
	return fmt.Errorf("there are no AWS credentials; %s (%s)", advice, cause)
}

func pathError(operation string, loc location, cause error) error {
	return &fs.PathError{Op: operation, Path: loc.String(), Err: cause}
}

func replyOf(err error) *http.Response {
	if failed, hasReply := errors.AsType[*smithyhttp.ResponseError](err); hasReply && failed.Response != nil {
		return failed.Response.Response
	}
	return nil
}

func statusOf(err error) int {
	if reply := replyOf(err); reply != nil {
		return reply.StatusCode
	}
	return 0
}

// regionOf returns the region that a reply names as the bucket's, if any.
func regionOf(err error) string {
	if reply := replyOf(err); reply != nil {
		return reply.Header.Get("X-Amz-Bucket-Region")
	}
	return ""
}

// isTransient reports whether another attempt might succeed.
func isTransient(err error) bool {
	status := statusOf(err)
	switch {
	case errors.Is(err, errBodyCut), errors.Is(err, io.ErrUnexpectedEOF), status == http.StatusTooManyRequests:
		return true
	case status >= http.StatusInternalServerError:
		return status != http.StatusNotImplemented
	case status == http.StatusOK:
		return true // The body was cut, or it holds the error of a copy or a completion that had begun.
	}
	return retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(err).Bool()
}
