-- A row of `views_of`, with the claims or the entities that it is for.
do $$ begin
create type ledger_data.planned_view as (kind text, scopes text[], other text[], claim_nos bigint[], entity_ids text[]);
exception when duplicate_object then null; end $$;
