# Every page, in reading order. `make docs` fails if one is missing.
website:
  sidebar:
    contents:
      - text: Start
        href: index.ipynb
      - section: Guides
        contents:
          - guides/open_cases.ipynb
          - guides/own_log.ipynb
          - guides/slow_step.ipynb
          - guides/choose_loss.ipynb
          - guides/pm4py.ipynb
          - guides/cluster.ipynb
      - section: Components
        contents:
          - section: Event logs
            contents:
              - reading/table.ipynb
              - reading/read.ipynb
              - reading/sources.ipynb
              - reading/rows.ipynb
              - reading/xes.ipynb
              - reading/columns.ipynb
              - reading/values.ipynb
              - reading/times.ipynb
              - reading/zones.ipynb
              - reading/limits.ipynb
              - logs/inspect.ipynb
              - logs/finished.ipynb
              - logs/endings.ipynb
              - logs/attributes.ipynb
              - logs/split.ipynb
              - logs/datasets.ipynb
              - logs/protocols.ipynb
              - logs/simulate.ipynb
          - section: Remaining time
            contents:
              - remaining/targets.ipynb
              - neural/features.ipynb
              - neural/lstm.ipynb
              - neural/settings.ipynb
              - neural/network.ipynb
              - remaining/losses.ipynb
              - neural/training.ipynb
              - remaining/side_tasks.ipynb
              - remaining/regression.ipynb
              - remaining/model.ipynb
              - remaining/evaluation.ipynb
              - remaining/benchmark.ipynb
              - remaining/plots.ipynb
          - section: Durations
            contents:
              - durations/times.ipynb
              - durations/distribution.ipynb
              - durations/kernel.ipynb
              - durations/phase_type.ipynb
              - durations/smooth.ipynb
              - durations/sample.ipynb
              - durations/priors.ipynb
              - durations/mixture.ipynb
              - durations/binning.ipynb
              - durations/likelihood.ipynb
              - durations/em.ipynb
              - durations/scoring.ipynb
              - durations/moves.ipynb
              - durations/search.ipynb
              - durations/fit.ipynb
              - durations/goodness.ipynb
              - durations/target.ipynb
              - durations/chains.ipynb
              - durations/componentwise.ipynb
              - durations/posterior.ipynb
              - durations/plots.ipynb
          - section: Open cases
            contents:
              - forecast/waits.ipynb
              - forecast/curves.ipynb
              - forecast/life_table.ipynb
              - forecast/hazard.ipynb
              - forecast/checking.ipynb
              - forecast/outlook.ipynb
              - forecast/deadlines.ipynb
              - forecast/forecaster.ipynb
              - forecast/replay.ipynb
              - forecast/plots.ipynb
          - section: Process model
            contents:
              - process/routing.ipynb
              - process/flow.ipynb
              - process/model.ipynb
              - process/plots.ipynb
          - section: Experiments
            contents:
              - papers/runs.ipynb
              - papers/runner.ipynb
          - section: Core
            contents:
              - init.ipynb
              - cli/main.ipynb
              - core/errors.ipynb
              - core/files.ipynb
              - core/output.ipynb
              - core/storage.ipynb
              - core/parallel.ipynb
              - core/style.ipynb
      - section: Papers
        contents:
          - papers/riess2021.ipynb
          - papers/wang2025.ipynb
          - papers/record.ipynb
      - text: Benchmarks
        href: benchmarks/index.ipynb
      - text: Limits
        href: limits.ipynb
