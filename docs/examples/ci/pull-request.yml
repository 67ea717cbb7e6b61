# For .github/workflows/, with gate.sh in the repository as ci/gate.sh.
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  speed:
    runs-on: ubuntu-latest
    env:
      GH_TOKEN: ${{ github.token }}
      BASE: ${{ github.event.pull_request.base.sha }}
      NUMBER: ${{ github.event.pull_request.number }}
      # A wheel that you built, or the Git URL.
      WHEEL: ${{ vars.HALMARK_WHEEL }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: pip install "halmark[onnx] @ $WHEEL"
      - run: sh ci/gate.sh "$BASE" model.mlir --input=auto --device=local-sync
      - if: ${{ !cancelled() }}
        run: gh pr comment "$NUMBER" --body-file comment.md --edit-last --create-if-none
