create or replace function ledger_data.version_id(k ledger_data.known_claim) returns text
language sql stable as $$
    select 'ver_' || ledger_data.digest(
        k.subject_id, k.predicate, k.value_key::text || case when k.is_denial then ' denied' else '' end,
        ledger_data.instant_key(k.valid_from), ledger_data.instant_key(k.valid_to), k.scopes::text
    )
$$;
