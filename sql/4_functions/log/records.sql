-- Every ledger record of a tenant, with the body that the log hashes.
-- Null columns are left out, so a migration can add a nullable column and old hashes still hold. JSON columns go
-- in as text, which keeps their own nulls. Callers run in UTC (see function_settings.sql).
create function ledger_data.records(p_tenant text)
returns table (kind text, record_no bigint, entry_no bigint, scopes text[], body jsonb)
language sql stable as $$
    select kind, record_no, entry_no, scopes, jsonb_strip_nulls(body)
    from (
        select 'claim' as kind, tenant_id, record_no, entry_no, scopes,
            case when qualifiers is null then to_jsonb(t)
                else to_jsonb(t) || jsonb_build_object('qualifiers', qualifiers::text) end as body
        from ledger_data.claims t
        union all
        select 'decision', tenant_id, record_no, entry_no, scopes, to_jsonb(t) from ledger_data.decisions t
        union all
        select 'review', tenant_id, record_no, entry_no, scopes, to_jsonb(t) from ledger_data.reviews t
        union all
        select 'withdrawal', tenant_id, record_no, entry_no, scopes, to_jsonb(t) from ledger_data.withdrawals t
        union all
        select 'transition', tenant_id, record_no, entry_no, scopes, to_jsonb(t) from ledger_data.transitions t
        union all
        select 'weight', tenant_id, record_no, entry_no, scopes, to_jsonb(t) from ledger_data.weights t
        union all
        select 'document', tenant_id, record_no, entry_no, scopes, to_jsonb(t) from ledger_data.documents t
        union all
        select 'document_details', tenant_id, record_no, entry_no, scopes,
            to_jsonb(t) || jsonb_build_object('metadata', metadata::text)
        from ledger_data.document_details t
        union all
        -- The text is covered by its digest, `revision`.
        select 'revision', tenant_id, record_no, entry_no, scopes,
            jsonb_build_object(
                'tenant_id', tenant_id, 'entry_no', entry_no, 'recorded_at', recorded_at, 'role', role,
                'actor', actor, 'scopes', scopes, 'record_no', record_no, 'salt', salt,
                'document_id', document_id, 'revision', revision, 'length', length
            )
        from ledger_data.revisions
        union all
        select 'publication', tenant_id, record_no, entry_no, scopes, to_jsonb(t) from ledger_data.publications t
        union all
        select 'event', tenant_id, record_no, entry_no, scopes, to_jsonb(t) from ledger_data.events t
        union all
        select 'entity', tenant_id, record_no, entry_no, scopes,
            to_jsonb(t) || jsonb_build_object('identifiers', identifiers::text)
        from ledger_data.entities t
        union all
        select 'vocabulary', tenant_id, record_no, entry_no, scopes,
            to_jsonb(t) || jsonb_build_object('definition', definition::text)
        from ledger_data.vocabularies t
        union all
        select 'predicate', tenant_id, record_no, entry_no, scopes, to_jsonb(t) from ledger_data.predicates t
    ) records
    where tenant_id = p_tenant
$$;
