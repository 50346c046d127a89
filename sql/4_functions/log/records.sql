-- Every ledger record of a tenant, with the body that the log hashes: its row as JSON.
-- A body must never change. So a migration that adds a column must leave it out here wherever it is null, and
-- callers fix the settings that shape JSON (see function_settings.sql).
create function ledger_data.records(p_tenant text)
returns table (kind text, record_no bigint, entry_no bigint, scopes text[], body json)
language sql stable as $$
    select kind, record_no, entry_no, scopes, body
    from (
        select 'claim' as kind, tenant_id, record_no, entry_no, scopes, to_json(t) as body from ledger_data.claims t
        union all select 'decision', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.decisions t
        union all select 'review', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.reviews t
        union all select 'withdrawal', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.withdrawals t
        union all select 'transition', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.transitions t
        union all select 'weight', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.weights t
        union all select 'document', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.documents t
        union all select 'publication', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.publications t
        union all select 'event', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.events t
        union all select 'entity', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.entities t
        union all select 'merge', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.merges t
        union all select 'identity', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.identities t
        union all select 'vocabulary', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.vocabularies t
        union all select 'predicate', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.predicates t
        union all select 'extractor', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.extractors t
        union all select 'extraction', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.extractions t
        union all
        select 'support_check', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.support_checks t
        union all
        select 'document_details', tenant_id, record_no, entry_no, scopes, to_json(t) from ledger_data.document_details t
        union all
        -- The text is covered by its digest, `revision`.
        select 'revision', tenant_id, record_no, entry_no, scopes, to_json(t) from (
            select tenant_id, entry_no, recorded_at, role, actor, scopes, record_no, salt, document_id, revision, length,
                page_starts
            from ledger_data.revisions
        ) t
    ) records
    where tenant_id = p_tenant
$$;
