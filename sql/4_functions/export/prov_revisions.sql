-- Each with the times that it was published, and the revision that was first published before it.
create or replace function ledger_data.prov_revisions(r ledger_data.reading)
returns table (document_id text, revision text, title text, uri text, times timestamptz[], earlier text)
language sql stable as $$
    select v.document_id, v.revision, t.title, t.uri, p.times,
        lag(v.revision) over (partition by v.document_id order by p.times[1], v.record_no)
    from ledger_data.revisions v
    cross join ledger_data.origin_stands(r.tenant_id, v.document_id)
    cross join lateral (
        select array_agg(published_at order by published_at) as times from ledger_data.publications
        where tenant_id = r.tenant_id and revision_no = v.record_no
    ) p
    left join ledger_data.revision_details(r.tenant_id, v.document_id, v.revision) t on true
    where v.tenant_id = r.tenant_id and v.scopes <@ r.scopes
    order by v.document_id, p.times[1], v.record_no
$$;
