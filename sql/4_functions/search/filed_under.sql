-- The passages filed under a name or a title, with the number of their documents. None if there are too many to tell much.
create function ledger_data.filed_under(r ledger_data.reading, p_key text) returns table (chunk_no bigint, documents bigint)
language sql stable as $$
    select unnest(chunk_nos), documents from (
        select array_agg(item_no) as chunk_nos, count(distinct document_no) as documents from (
            select item_no, document_no from ledger_data.search_postings
            where tenant_id = r.tenant_id and kind = 'passage' and term = p_key and scopes <@ r.scopes limit 501
        ) filed
    ) counted
    where documents <= 30 and cardinality(chunk_nos) <= 500
$$;
