name: tsthin
version: ${VERSION}
arch: ${ARCH}
section: utils
maintainer: The tsthin maintainers
license: Apache-2.0
description: |
  make time series smaller, file to file or in a pipe
  Streams CSV, Parquet and NDJSON through LTTB, M4, resampling, sampling and change suppression.
contents:
  - {src: "${WORK}/${NAME}/tsthin", dst: /usr/bin/tsthin, expand: true}
  - {src: "${WORK}/gzipped/*.1.gz", dst: /usr/share/man/man1/, expand: true}
  - {src: "${WORK}/completions/tsthin.bash", dst: /usr/share/bash-completion/completions/tsthin, expand: true}
  - {src: "${WORK}/completions/tsthin.zsh", dst: /usr/share/zsh/vendor-completions/_tsthin, expand: true}
  - {src: "${WORK}/completions/tsthin.fish", dst: /usr/share/fish/vendor_completions.d/tsthin.fish, expand: true}
  - {src: docs/, dst: /usr/share/doc/tsthin/}
  - {src: LICENSE, dst: /usr/share/doc/tsthin/copyright}
