-- The retractions in force. One that was lifted for some of its scopes would bar those in the copy, so the sets that
-- it still covers stand in for it.
create or replace function ledger_data.folder_retractions(r ledger_data.reading, p_every_source boolean)
returns table (kind text, target text, reason text, policy_scope text[], source_document_id text)
language sql stable as $$
    select w.kind, w.target, case w.action when 'erase' then left('erased: ' || w.reason, 100000) else w.reason end,
        nullif(part.scopes, '{}'),
        coalesce(w.cited_id, (
            select c.document_id from ledger_data.claims c
            where w.kind = 'claim' and c.tenant_id = r.tenant_id and c.claim_id = w.target and c.scopes <@ r.scopes
        ))
    from ledger_data.withdrawals w, lateral (
        select coalesce(array_agg(later.scopes::text), '{}') as sets from ledger_data.withdrawals later
        where later.tenant_id = r.tenant_id and later.kind = w.kind and later.target = w.target
            and later.entry_no > w.entry_no and later.action = 'reinstate' and later.scopes <@ r.scopes
            and ledger_data.covers(w.scopes, later.scopes)
            and not exists (select from ledger_data.withdrawal(r.tenant_id, w.kind, w.target, later.scopes))
    ) lifted, lateral (
        select w.scopes
        union
        select s.scopes from ledger_data.targeted_scopes(r.tenant_id, w.kind, w.target) s
        where lifted.sets <> '{}' and w.scopes = '{}' and s.scopes <@ r.scopes
    ) part
    where w.tenant_id = r.tenant_id and w.scopes <@ r.scopes and w.kind not in ('tenant', 'scope')
        and w.action in ('retract', 'erase')
        and not exists (
            select from ledger_data.withdrawals later
            where later.tenant_id = r.tenant_id and later.kind = w.kind and later.target = w.target
                and (later.entry_no, later.record_no) > (w.entry_no, w.record_no)
                and (w.kind in ('claim', 'document') or later.scopes = w.scopes)
            offset 0
        )
        and exists (select from ledger_data.withdrawal(r.tenant_id, w.kind, w.target, part.scopes))
        and not exists (select from unnest(lifted.sets) s where ledger_data.covers(part.scopes, s::text[]))
        and (w.kind <> 'source' or p_every_source or exists (select from ledger_data.documents_from(r, w.target)))
    order by w.entry_no, cardinality(part.scopes), w.record_no, part.scopes
$$;
