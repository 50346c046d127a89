create or replace function ledger_data.folder_retractions(r ledger_data.reading, p_every_source boolean)
returns table (kind text, target text, reason text, policy_scope text[], source_document_id text)
language sql stable as $$
    select w.kind, w.target, case w.action when 'erase' then left('erased: ' || w.reason, 100000) else w.reason end,
        nullif(w.scopes, '{}'),
        coalesce(
            (select v.cited_id from ledger_data.withdrawals v where v.tenant_id = r.tenant_id and v.record_no = w.record_no),
            (select c.document_id from ledger_data.claims c
                where w.kind = 'claim' and c.tenant_id = r.tenant_id and c.claim_id = w.target and c.scopes <@ r.scopes)
        )
    from (select distinct kind, target from ledger_data.withdrawals where tenant_id = r.tenant_id and kind <> 'tenant') t,
        ledger_data.withdrawal(r.tenant_id, t.kind, t.target) w
    where w.scopes <@ r.scopes
        and (w.kind <> 'source' or p_every_source or exists (select from ledger_data.documents_from(r, w.target)))
    order by w.record_no
$$;
