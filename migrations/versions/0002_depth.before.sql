alter type ledger_data.reading rename attribute identities_no to merges_no;

-- A pair may now have a verdict for each set of scopes. Earlier ones drew only on what all readers of the pair may see.
alter table ledger_data.merge_verdicts replica identity full;
alter table ledger_data.merge_verdicts drop constraint merge_verdicts_pkey;

-- action_is_known takes its place, and also allows a move.
alter table ledger_data.withdrawals drop constraint withdrawals_action_check;

-- A wider check, `verdict_is_known`, takes its place.
alter table ledger_data.reviews drop constraint reviews_verdict_check;

-- These go, with the rest of their part.
comment on table ledger_data.facts is 'derived: facts';
comment on table ledger_data.graph_changes is 'derived: facts';

-- By hand, since making the name index anew would embed every name again. Refiling the names fills it.
truncate ledger_data.name_keys;
alter table ledger_data.name_keys add column set_key bigint not null;
alter table ledger_data.name_keys drop constraint name_keys_pkey;
alter table ledger_data.name_keys add constraint name_keys_pkey primary key (tenant_id, key, set_key, name_no);

-- kind_is_known takes its place, and also allows a scope.
alter table ledger_data.withdrawals drop constraint withdrawals_kind_check;

-- By hand, since making the vectors' tables anew would embed every passage again.
drop table ledger_data.fact_vectors, ledger_data.vector_signs;
alter table ledger_data.embedders drop column change_no;

-- merge_action_is_known takes its place, and also allows undoing a keeping apart.
alter table ledger_data.merges drop constraint merges_action_check;
