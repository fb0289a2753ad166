package main

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

const (
	rangeBytes  = 8 << 20
	bufferBytes = 256 << 10

	// With a whole page of a listing in the queue, the next page is asked for while the workers are still busy.
	queuedTasks = 1000
)

// A transfer has a fixed number of workers, each of which makes one request at a time.
type transfer struct {
	client  *s3.Client
	bucket  string
	tasks   chan func(buffer []byte)
	workers sync.WaitGroup
	fetched atomic.Int64
	folder  string // where a download saves its files; if it is empty, the bytes are discarded
}

func newTransfer(bucket string, concurrency int) *transfer {
	settings, err := config.LoadDefaultConfig(context.Background())
	check(err)
	t := &transfer{bucket: bucket, tasks: make(chan func([]byte), queuedTasks)}
	t.client = s3.NewFromConfig(settings, func(options *s3.Options) {
		options.UsePathStyle = true
		options.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		options.HTTPClient = awshttp.NewBuildableClient().WithTransportOptions(func(transport *http.Transport) {
			transport.MaxIdleConns = concurrency
			transport.MaxIdleConnsPerHost = concurrency
		})
	})
	for range concurrency {
		t.workers.Go(func() {
			buffer := make([]byte, bufferBytes)
			for task := range t.tasks {
				task(buffer)
			}
		})
	}
	return t
}

func (t *transfer) finish() {
	close(t.tasks)
	t.workers.Wait()
}

// upload gives each file its path for a key.
func (t *transfer) upload(roots []string) {
	_, err := t.client.CreateBucket(context.Background(), &s3.CreateBucketInput{Bucket: &t.bucket})
	check(err)
	for _, root := range roots {
		check(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				t.tasks <- func([]byte) { t.put(path) }
			}
			return err
		}))
	}
	t.finish()
}

func (t *transfer) put(path string) {
	file, err := os.Open(path)
	check(err)
	_, err = t.client.PutObject(context.Background(), &s3.PutObjectInput{Bucket: &t.bucket, Key: &path, Body: file})
	check(err)
	check(file.Close())
}

// download is the yardstick: it fetches the bytes as fast as it can. It saves them in folder, if that is not empty.
func (t *transfer) download(key, folder string) {
	t.folder = folder
	if strings.HasSuffix(key, "/") {
		t.queuePrefix(key)
	} else {
		object, err := t.client.HeadObject(context.Background(), &s3.HeadObjectInput{Bucket: &t.bucket, Key: &key})
		check(err)
		t.queueRanges(key, *object.ContentLength)
	}
	t.finish()
	fmt.Println(t.fetched.Load())
}

func (t *transfer) queuePrefix(prefix string) {
	pages := s3.NewListObjectsV2Paginator(t.client, &s3.ListObjectsV2Input{Bucket: &t.bucket, Prefix: &prefix})
	for pages.HasMorePages() {
		page, err := pages.NextPage(context.Background())
		check(err)
		for _, object := range page.Contents {
			t.queueRanges(*object.Key, *object.Size)
		}
	}
}

func (t *transfer) queueRanges(key string, size int64) {
	for start := int64(0); start < size; start += rangeBytes {
		t.tasks <- func(buffer []byte) { t.fetch(key, start, min(start+rangeBytes, size), buffer) }
	}
}

func (t *transfer) fetch(key string, start, end int64, buffer []byte) {
	span := fmt.Sprintf("bytes=%d-%d", start, end-1)
	object, err := t.client.GetObject(context.Background(), &s3.GetObjectInput{Bucket: &t.bucket, Key: &key, Range: &span})
	check(err)
	// The wrapper hides Discard's ReadFrom, which would read only 8 KiB at a time.
	var out io.Writer = struct{ io.Writer }{io.Discard}
	if t.folder != "" {
		file, err := os.OpenFile(filepath.Join(t.folder, filepath.Base(key)), os.O_WRONLY|os.O_CREATE, 0o666)
		check(err)
		defer func() { check(file.Close()) }()
		out = io.NewOffsetWriter(file, start)
	}
	size, err := io.CopyBuffer(out, object.Body, buffer)
	check(err)
	check(object.Body.Close())
	t.fetched.Add(size)
}
