// S3bench has the parts of the storage benchmark that Python would be too slow for. It runs under scripts/with-minio.
package main

import (
	"flag"
	"log"
	"os"
	"strings"
	"time"
)

const usage = `usage: s3bench [flags] proxy                     delay and count the requests to the server
       s3bench [flags] upload BUCKET PATH...     make the bucket, and copy files and folders into it
       s3bench [flags] download s3://BUCKET/KEY  fetch an object, or all below a key that ends in /, and print their size`

func main() {
	log.SetFlags(0)
	delay := flag.Duration("delay", 30*time.Millisecond, "what the proxy adds to each request")
	// On two cores, 128 beat 16, 32 and 64 on many small objects, and tied with them on a large one.
	concurrency := flag.Int("concurrency", 128, "requests in flight")
	folder := flag.String("to", "", "a folder in which to save the download, without syncing it")
	flag.Parse()

	server, ok := strings.CutPrefix(os.Getenv("TSTHIN_TEST_S3"), "http://")
	if !ok {
		log.Fatal("run s3bench under scripts/with-minio")
	}
	switch args := flag.Args(); {
	case *concurrency < 1:
		log.Fatal("-concurrency must be at least 1")
	case len(args) == 1 && args[0] == "proxy":
		runProxy(server, *delay)
	case len(args) > 2 && args[0] == "upload":
		newTransfer(args[1], *concurrency).upload(args[2:])
	case len(args) == 2 && args[0] == "download":
		bucket, key, _ := strings.Cut(strings.TrimPrefix(args[1], "s3://"), "/")
		newTransfer(bucket, *concurrency).download(key, *folder)
	default:
		log.Fatal(usage)
	}
}

// check ends the program at the first fault, since no figure is valid after one.
func check(err error) {
	if err != nil {
		log.Fatal("s3bench: ", err)
	}
}
