create or replace view ledger.summaries with (security_invoker) as
select * from ledger_data.live_summaries(null);

comment on view ledger.summaries is 'One row for each community: a model''s summary while its claims are live, or else an extract.';
comment on column ledger.summaries.is_leaf is 'It has no children, and so also stands for the deeper levels.';
comment on column ledger.summaries.findings is 'A list of objects, each with text and claim_ids.';
comment on column ledger.summaries.is_extract is 'No model wrote it: it lists the strongest facts, worked out at this read.';
comment on column ledger.summaries.position is 'The last position in the ledger when it was made.';
grant select on ledger.summaries to ledger_analyst, ledger_service, ledger_worker;
