package gateway

import (
	"bytes"
	"net/http"
	"time"
)

const writeTimeout = time.Minute

// sessionWriter delivers parcels, and masks the SDK's own refusals, which quote headers and names.
type sessionWriter struct {
	http.ResponseWriter
	session *session
	refusal bool
	// answered is set once the response to the request is written.
	answered bool
}

func (w *sessionWriter) WriteHeader(status int) {
	w.refusal = status >= http.StatusBadRequest
	w.ResponseWriter.WriteHeader(status)
}

func (w *sessionWriter) Write(body []byte) (int, error) {
	// A client that stops reading must not hold up the notifications of the others.
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(writeTimeout))
	if !w.refusal {
		w.answered = bytes.HasPrefix(body, []byte("event: message\ndata: {\"jsonrpc\":\"2.0\",\"id\":"))
		return len(body), w.session.parcels.write(w.ResponseWriter, body)
	}
	concealed, _, err := w.session.guard.Conceal(body)
	if err == nil {
		_, err = w.ResponseWriter.Write(concealed)
	}
	return len(body), err
}

// FlushError leaves a response to go out in one write with the end of its stream, which follows at once.
func (w *sessionWriter) FlushError() error {
	if w.answered {
		return nil
	}
	return http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *sessionWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
