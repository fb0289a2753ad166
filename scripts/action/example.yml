# A workflow for .github/workflows/ in a repository that has tsthin as a submodule, in the folder tsthin.
name: Thin the readings

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Of two runs into one prefix, one would fail.
concurrency: thin-readings

jobs:
  thin:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true

      - uses: ./tsthin/scripts/action
        with:
          cache: true

      - name: Keep the rows that draw each line to within 0.1
        env:
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
          AWS_REGION: ${{ vars.AWS_REGION }}
          BUCKET: ${{ vars.BUCKET }}
        run: tsthin simplify --max-error 0.1 --by device -f parquet "s3://$BUCKET/raw/" -o "s3://$BUCKET/thin/"
