# Users' own words, and the page that the site's search should offer first for each.
# scripts/check_site.py types every one of them.
index.html: [install, pip, setup, getting started, Windows, Mac]
which_model.html: [which model, choose a model]
command_line.html: [command line, cli, terminal, flags, cron]
reference.html: [api, reference, all functions]
guides/open_cases.html: [open cases, open tickets, deadline, at risk, overdue, eta, accuracy]
guides/service_desk.html: [SLA, breach, business hours, holidays, working days, first response, on hold, backlog, report, manager]
guides/own_log.html: [dd/mm/yyyy, date format, time zone, csv, excel, import, encoding, Jira, ServiceNow]
guides/slow_step.html: [bottleneck, slow, queue, waiting time, root cause, what if]
guides/choose_loss.html: [loss function, earliness]
guides/pm4py.html: [pm4py, process map]
guides/cluster.html: [cluster, dask]
maintainers.html: [contributing, architecture, new learner]
