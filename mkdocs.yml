site_name: Predictive
site_description: A research knowledge base whose claims are rerun as simulations.
docs_dir: site
site_dir: build/site
theme: material
plugins:
  - predictive
nav:
  - index.md
  - Manual:
      - docs/tutorial.md
      - docs/glossary.md
      - docs/records.md
      - docs/rules.md
      - docs/adding.md
      - docs/checks.md
      - docs/evidence.md
      - docs/verdicts.md
      - docs/lock.md
      - docs/site.md
      - docs/commands.md
      - docs/python-reference.md
      - docs/ci.md
      - docs/luria.md
      - docs/models.md
      - docs/active-inference.md
      - docs/fitting.md
      - docs/model-reference.md
      - docs/performance.md
      - docs/architecture.md
